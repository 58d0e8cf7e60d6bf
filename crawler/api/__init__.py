"""What each command does, as functions. The public ones are listed in `crawler.__all__`."""
