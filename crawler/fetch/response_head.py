"""Reads the status line and headers of an answer as browsers do.

http.client takes 103 Early Hints as final, which leaves this page's body to the next request. It also reads headers
as e-mail: slowly, and dropping all that follow one with a space in its name.
"""

import http.client

_MAX_HEADERS = 1000
_MAX_SIZE = 256 * 1024


class Response(http.client.HTTPResponse):
    _method: str

    def begin(self) -> None:
        for _ in range(_MAX_HEADERS):
            version, status, reason = self._read_status()  # type: ignore[attr-defined]
            headers = self._read_headers()
            if status >= 200 or status == 101:
                break
        self.code = self.status = status
        self.reason, self.version = reason.strip(), 10 if version in ("HTTP/1.0", "HTTP/0.9") else 11
        self.headers = self.msg = http.client.HTTPMessage()
        self.msg._headers = headers  # type: ignore[attr-defined]
        self._frame_body({name.lower(): value.lower() for name, value in headers})

    def _read_headers(self) -> list[tuple[str, str]]:
        headers: list[tuple[str, str]] = []
        room = _MAX_SIZE
        while (raw := self.fp.readline(room)) not in (b"\r\n", b"\n"):
            room -= len(raw)
            if not room or len(headers) > _MAX_HEADERS:
                raise http.client.HTTPException("the answer's headers are too large")
            if not raw:
                raise http.client.IncompleteRead(b"")
            line = raw.decode("latin-1").rstrip(" \t\r\n")
            if line.startswith((" ", "\t")) and headers:
                headers[-1] = headers[-1][0], headers[-1][1] + " " + line.lstrip(" \t")
            elif ":" in line:
                name, _, value = line.partition(":")
                headers.append((name.rstrip(), value.lstrip(" \t")))
        return headers

    def _frame_body(self, headers: dict[str, str]) -> None:
        length, connection = headers.get("content-length", ""), headers.get("connection", "")
        has_no_body = self.status in (204, 304) or self.status < 200 or self._method == "HEAD"
        self.chunked, self.chunk_left = (
            headers.get("transfer-encoding", "").endswith("chunked") and not has_no_body,
            None,
        )
        is_stated = length.isascii() and length.isdigit() and len(length) < 20 and not self.chunked
        self.length = 0 if has_no_body else int(length) if is_stated else None
        stays_open = "close" not in connection if self.version == 11 else "keep-alive" in connection
        self.will_close = not stays_open or (self.length is None and not self.chunked)
