"""Pure functions from observations to the rows of the catalogue."""
