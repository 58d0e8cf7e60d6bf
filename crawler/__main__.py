"""`python -m crawler` is the `crawl` command."""

from crawler.cli.main import main

if __name__ == "__main__":
    main()
