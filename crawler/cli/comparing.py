"""diff, history and reextract."""

import click

COMMANDS: list[click.Command] = []
