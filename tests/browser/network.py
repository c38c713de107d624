"""A network between the browser and the gateway, which can fail without a word to either end."""

import socket
from contextlib import suppress

from tests.proxy import Proxy, hang_up


class Network(Proxy):
    is_down = False
    lost = 0

    def pass_on(self, source: socket.socket, target: socket.socket) -> None:
        """A connection that has lost something stays open, and dead."""
        is_dead = False
        with suppress(OSError):
            while data := source.recv(65536):
                if is_dead := is_dead or self.is_down:
                    self.lost += 1
                else:
                    target.sendall(data)
            hang_up(target)
