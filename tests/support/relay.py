"""A line to PostgreSQL that a test can break."""

import socket
import threading
from contextlib import suppress
from select import select
from urllib.parse import urlsplit


class Relay:
    """`url` leads to the same state, through here."""

    def __init__(self, url):
        parts = urlsplit(url)
        self._server = parts.hostname, parts.port or 5432
        self._listener = socket.create_server(("127.0.0.1", 0))
        netloc = f"{parts.netloc.rpartition('@')[0]}@127.0.0.1:{self._listener.getsockname()[1]}"
        self.url = parts._replace(netloc=netloc).geturl() + "&sslmode=disable"
        self.mode = "open"  # or "down", which hangs up on everyone, or "silent", which swallows all
        self.commit_to_break = None  # "before" or "after" the server has it
        self.swallowed = 0
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self.mode = "down"
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._carry, args=(self._listener.accept()[0],), daemon=True).start()

    def _carry(self, client):
        with suppress(OSError), client, socket.create_connection(self._server) as server:
            stores_a_product = False
            while self.mode != "down":
                for end in select([client, server], [], [], 0.05)[0]:
                    if not (data := end.recv(1 << 16)):
                        return
                    if end is client and b"sku-" in data:
                        stores_a_product = True
                    elif end is client and b"COMMIT\0" in data:
                        if stores_a_product and self.commit_to_break:
                            if self.commit_to_break == "after":
                                server.sendall(data)
                                server.recv(1 << 16)
                            self.commit_to_break = None
                            return
                        stores_a_product = False
                    if self.mode == "silent":
                        self.swallowed += 1
                    else:
                        (server if end is client else client).sendall(data)
