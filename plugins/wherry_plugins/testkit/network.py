"""A private network with only loopback, on Linux."""

import socket
import subprocess
import sys
from pathlib import Path

from wherry_plugins.testkit.programs import require, unavailable
from wherry_plugins.testkit.waiting import PATIENCE


class PrivateNetwork:
    """One network namespace. `enter` is the command prefix that runs a program inside it."""

    def __init__(self) -> None:
        nsenter = require("nsenter")
        self._channel, theirs = socket.socketpair()
        self._channel.settimeout(PATIENCE)
        with theirs:
            self._holder = subprocess.Popen(
                [sys.executable, "-IS", Path(__file__).with_name("network_holder.py")],
                stdin=theirs.fileno(),
                stderr=subprocess.PIPE,
                text=True,
                start_new_session=True,
            )
        kind = self._channel.recv(16)
        if not kind:
            unavailable(f"cannot make a network namespace: {self.close()}")
        as_user = ["--user", "--preserve-credentials"] if kind == b"user" else []
        self.enter = [nsenter, f"--target={self._holder.pid}", "--net", *as_user, "--"]

    def listen(self) -> socket.socket:
        """A socket that listens on loopback inside, for this process to serve from outside."""
        self._channel.sendall(b".")
        _, (descriptor,), _, _ = socket.recv_fds(self._channel, 1, 1)
        listener = socket.socket(fileno=descriptor)
        listener.set_inheritable(False)
        return listener

    def close(self) -> str:
        """Let the namespace go, and return the holder's complaint if it had one."""
        self._channel.close()
        self._holder.kill()
        return self._holder.communicate()[1].strip()
