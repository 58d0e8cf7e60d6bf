"""A module for each command, named for it. `main` finds them by themselves."""
