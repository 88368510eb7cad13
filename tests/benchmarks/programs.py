"""What runs inside the panes. It uses the standard library alone, and knows no contender."""

import base64
import itertools
import os
import random
import socket
import sys
import time
import tty


def flood(address, file, megabytes):
    """On a signal, write the stream. Its end is the answer to a query, so parsing is included."""
    with open(file, "rb") as source:
        stream = memoryview(source.read())
    tty.setcbreak(0)
    with socket.socket(socket.AF_UNIX) as bench:
        bench.connect(address)
        bench.recv(1)
        left = int(float(megabytes) * 1e6)
        while left > 0:
            for start in range(0, min(len(stream), left), 65536):
                sys.stdout.buffer.write(stream[start : start + 65536])
            left -= len(stream)
        sys.stdout.buffer.write(b"\x18\x1b[6n")
        sys.stdout.flush()
        while b"R" not in os.read(0, 4096):
            pass
        bench.sendall(b".")
    time.sleep(3600)


def spin():
    due = time.monotonic()
    for frame in range(10**9):
        os.write(
            1,
            f"\r\x1b[2K\x1b[33m{'⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏'[frame % 10]}\x1b[0m Working ({frame // 60}s)".encode(),
        )
        time.sleep(max(0, (due := due + 1 / 60) - time.monotonic()))


def change():
    """Spin, and now and then report a new state, with the time as its message."""
    states = itertools.cycle([b"working", b"blocked"])
    for frame in itertools.count():
        os.write(1, b"\rWorking %d" % frame)
        if random.random() < 0.02:
            now = base64.b64encode(str(time.time()).encode())
            os.write(1, b"\x1b]7501;state=%b:msg=%b\x07" % (next(states), now))
        time.sleep(1 / 60)


def echo():
    tty.setraw(0)
    os.write(1, b"READY")
    while True:
        os.write(1, b"\r" + os.read(0, 99))


globals()[sys.argv[1]](*sys.argv[2:])
