"""A stored crawl as tables, files and text."""
