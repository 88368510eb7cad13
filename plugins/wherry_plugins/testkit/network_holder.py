"""A program that makes a network namespace with only loopback, and holds it open.

Its standard input is a Unix socket. It first sends the kind of namespace that it made, then a
listening socket for each byte that it receives. It is run by path, on the standard library alone.
"""

import ctypes
import fcntl
import os
import socket
import struct
import sys
from pathlib import Path

CLONE_NEWUSER = 0x10000000
CLONE_NEWNET = 0x40000000
SIOCSIFFLAGS = 0x8914
IFF_UP = 0x1


def unshare() -> bytes:
    """Leave the machine's network. Without the privilege, that takes a user namespace too."""
    libc = ctypes.CDLL(None, use_errno=True)
    if libc.unshare(CLONE_NEWNET) == 0:
        return b"net"
    uid, gid = os.getuid(), os.getgid()
    if libc.unshare(CLONE_NEWUSER | CLONE_NEWNET) != 0:
        raise OSError(f"unshare: {os.strerror(ctypes.get_errno())}")
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{uid} {uid} 1")
    Path("/proc/self/gid_map").write_text(f"{gid} {gid} 1")
    return b"user"


def main() -> None:
    channel = socket.socket(fileno=0)
    try:
        kind = unshare()
        with socket.socket() as control:
            fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    except OSError as error:
        sys.exit(str(error))
    channel.sendall(kind)
    while channel.recv(1):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            socket.send_fds(channel, [b"."], [listener.fileno()])


if __name__ == "__main__":
    main()
