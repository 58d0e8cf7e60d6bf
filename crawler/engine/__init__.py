"""The running crawl: a coordinator and its workers."""
