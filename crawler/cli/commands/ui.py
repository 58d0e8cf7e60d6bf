"""`crawl ui`."""

import click

from crawler.cli import options
from crawler.cli.project import location
from crawler.cli.terminal import say, show
from crawler.log import NOTICE, log


@click.command(cls=options.Command)
@location.option
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="The port to listen on. 0 is any free one.")
@click.option("--no-open", is_flag=True, help="Only print the address, and open no browser.")
def ui(port: int | None, no_open: bool) -> None:
    """Open the app, which does the whole job in your browser.

    It serves only this computer, and only whoever has the address that it prints. Checks that it has started go on
    after it is closed.

    \b
    Example:
      crawl ui
    """
    import threading
    import webbrowser

    from crawler.web.server import serve

    def announce(address: str, is_new: bool) -> None:
        say("The app is running. Quit it from its menu, or with Ctrl-C." if is_new else "The app is running already.")
        show([address])
        if not no_open:  # opening can last as long as the browser does
            threading.Thread(target=webbrowser.open, args=[address], daemon=is_new).start()

    for console in log.handlers:  # a notice is about a screen's work, such as the temporary file of a download
        console.addFilter(lambda record: record.levelno != NOTICE)
    click.get_current_context().meta["farewell"] = "The app is closed. Checks that have begun go on."
    serve(location.project(), port, announce)
