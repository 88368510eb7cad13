"""A connection to the host: one JSON object a line, each way."""

import json
import logging
import os
import socket
from collections.abc import Callable
from typing import Any

from wherry.connection import LARGEST_MESSAGE
from wherry.lineage import peer_pid
from wherry_plugins.terminals.host.loop import Loop, Port

log = logging.getLogger(__name__)


class Peer:
    def __init__(
        self, loop: Loop, connection: socket.socket, greet: Callable[["Peer", Any], None]
    ) -> None:
        self.pid = peer_pid(connection.fileno())
        self.on_message: Callable[[Any], None] = lambda message: greet(self, message)
        self.on_closed: Callable[[], None] = lambda: None
        self.descriptor: int | None = None
        """One that the peer sent. Whoever takes it sets this to None."""
        self._socket = connection
        self._pending = bytearray()
        self.port = Port(loop, connection.fileno(), self._read)

    def send(self, message: object) -> None:
        self.port.write(json.dumps(message).encode() + b"\n")

    def close(self) -> None:
        if self.port.fd >= 0:
            self._socket.detach()
            self.port.close()
            if self.descriptor is not None:
                os.close(self.descriptor)
            self.on_closed()

    def _read(self) -> None:
        try:
            data, descriptors, _, _ = socket.recv_fds(self._socket, 1 << 18, 1)
        except BlockingIOError:
            return
        except OSError:
            data, descriptors = b"", []
        for descriptor in descriptors:
            os.set_inheritable(descriptor, False)
            if self.descriptor is not None:
                os.close(self.descriptor)
            self.descriptor = descriptor
        self._pending += data
        try:
            if len(self._pending) > LARGEST_MESSAGE:
                raise ValueError(f"it is over the limit of {LARGEST_MESSAGE >> 20} MiB")
            if b"\n" in data:
                *lines, self._pending = self._pending.split(b"\n")
                for line in lines:
                    if self.port.fd >= 0:
                        self.on_message(json.loads(line))
        except Exception as error:
            log.warning("dropped a connection from pid %d: %r", self.pid, error)
            self.send(
                {
                    "error": str(error)
                    if isinstance(error, PermissionError)
                    else f"bad message: {error}"
                }
            )
            data = b""
        if not data:
            self.close()
