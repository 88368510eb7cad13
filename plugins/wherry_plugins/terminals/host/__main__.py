"""Started by the engine, with two listening sockets and the path of a log."""

import gc
import logging
import os
import socket
import sys
from logging.handlers import RotatingFileHandler

from wherry_plugins.terminals.host.host import Host
from wherry_plugins.terminals.host.unix import Unix

logging.basicConfig(
    format="%(asctime)s %(levelname)s %(name)s: %(message)s",
    handlers=[RotatingFileHandler(sys.argv[3], "a", 1 << 20, 1, "utf-8")],
)
main, keeper = (socket.socket(fileno=int(fd)) for fd in sys.argv[1:3])
main.set_inheritable(False)
keeper.set_inheritable(False)
host = Host(Unix(), main, keeper)
gc.freeze()
host.run()
os._exit(0)
