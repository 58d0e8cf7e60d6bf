"""Bytes in, data out."""
