"""The price that a visitor sees."""
