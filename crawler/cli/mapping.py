"""sitemap, check and report."""

import click

COMMANDS: list[click.Command] = []
