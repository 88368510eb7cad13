"""One HTTP request and its answer."""

import json
import socket
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler
from typing import Any, cast

from wherry_plugins.testkit.model.wire import Refusal

NOT_FOUND = Refusal(404, {"error": {"message": "The scripted model has no such route."}})

Answer = Callable[[str, dict[str, str], bytes], Refusal | Iterator[bytes]]


class Exchange(BaseHTTPRequestHandler):
    """Making one serves `connection`. An answer ends by closing, so it needs no length."""

    disable_nagle_algorithm = True

    def __init__(self, connection: socket.socket, answer: Answer) -> None:
        self._answer = answer
        super().__init__(connection, ("127.0.0.1", 0), cast(Any, None))

    def do_GET(self) -> None:
        self._refuse(NOT_FOUND)

    def do_POST(self) -> None:
        length = int(self.headers["content-length"])
        data = self.rfile.read(length)
        if len(data) < length:
            raise ConnectionAbortedError
        headers = {name.lower(): value for name, value in self.headers.items()}
        answer = self._answer(self.path, headers, data)
        if isinstance(answer, Refusal):
            self._refuse(answer)
        else:
            self._begin(200, {"content-type": "text/event-stream"})
            for event in answer:
                self.wfile.write(event)

    def _refuse(self, refusal: Refusal) -> None:
        self._begin(refusal.status, {"content-type": "application/json", **refusal.headers})
        self.wfile.write(json.dumps(refusal.body).encode())

    def _begin(self, status: int, headers: dict[str, str]) -> None:
        self.send_response_only(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
