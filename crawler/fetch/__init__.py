"""One request, one hop."""
