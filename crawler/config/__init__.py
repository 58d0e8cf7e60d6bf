"""The options of a run: their meaning, their checks, and the files that hold them."""
