"""The products that a page offers."""
