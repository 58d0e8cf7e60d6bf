"""The command line: options in, one call to `api`, text and an exit code out."""
