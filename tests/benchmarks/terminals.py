"""Rows that set wherry's terminal host beside tmux. Each returns its figures for one round."""

import os
import random
import select
import statistics
import threading
import time
from contextlib import ExitStack, suppress

from .contenders import PROGRAM

SETTLE_SECONDS = 3


def flood(contender, stream, *, panes=1, megabytes=50, attached=False):
    writers = contender.flooders(panes, stream, megabytes)
    with ExitStack() as stack:
        if attached:
            client = stack.enter_context(contender.attached(contender.flooding[0]))
            threading.Thread(target=_discard, args=[client.fd], daemon=True).start()
        time.sleep(0.5)
        cpu, began = contender.cpu(), time.perf_counter()
        for writer in writers:
            writer.sendall(b".")
        for writer in writers:
            assert writer.recv(1), "a writer died"
        return {"s": time.perf_counter() - began, "CPU s": contender.cpu() - cpu}


def echo(contender, stream, flooding=15, keys=500):
    writers = contender.flooders(flooding, stream, 10**6)
    pick, times = random.Random(4), []
    with contender.attached(contender.open([*PROGRAM, "echo"])) as client:
        _read_until(client.fd, b"READY")
        for writer in writers:
            writer.sendall(b".")
        time.sleep(1)
        for number in range(keys):
            key = "éñüø"[number % 4].encode()  # in no escape sequence
            began = time.perf_counter()
            os.write(client.fd, key)
            _read_until(client.fd, key)
            times.append((time.perf_counter() - began) * 1000)
            time.sleep(pick.uniform(0.005, 0.025))
    return {"p50 ms": statistics.median(times), "p99 ms": statistics.quantiles(times, n=100)[98]}


def spinners(contender):
    for _ in range(49):
        contender.open([*PROGRAM, "spin"])
    with contender.attached(contender.open([*PROGRAM, "echo"])) as client:
        _read_until(client.fd, b"READY")
        return {"% of a core": _load(contender, 5)}


def idle(contender):
    for _ in range(50):
        contender.open()
    return {"% of a core": _load(contender, 10), "MB": contender.megabytes()}


def history(contender, stream, panes=16):
    """What each pane adds once it has written twice what its history holds."""
    before = contender.megabytes()
    for writer in contender.flooders(panes, stream, 2 * len(stream) / 1e6):
        writer.sendall(b".")
        writer.recv(1)
    figures = {}
    for name, seconds in (("MB a pane, after 5 s", 5), ("MB a pane, after 25 s", 20)):
        time.sleep(seconds)
        figures[name] = (contender.megabytes() - before) / panes
    return figures


def _load(contender, seconds):
    time.sleep(SETTLE_SECONDS)
    cpu, began = contender.cpu(), time.perf_counter()
    time.sleep(seconds)
    return 100 * (contender.cpu() - cpu) / (time.perf_counter() - began)


def _read_until(fd, wanted):
    seen = b""
    while wanted not in seen:
        assert select.select([fd], [], [], 30)[0], f"no {wanted!r} after {seen[-300:]!r}"
        seen += os.read(fd, 65536)


def _discard(fd):
    with suppress(OSError):
        while os.read(fd, 1 << 20):
            pass
