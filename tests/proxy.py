"""A TCP proxy on loopback, whose subclasses make the link fail."""

import socket
import threading
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from typing import Self

from tests.servers import HOST, free_port


class Proxy(ThreadingTCPServer):
    daemon_threads = True
    block_on_close = False
    request_queue_size = 32

    def __init__(self, target_port: int) -> None:
        self.port = free_port()
        self.target_port = target_port
        self.links: list[socket.socket] = []
        super().__init__((HOST, self.port), _Link)

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()
        self.cut()

    def cut(self) -> None:
        for link in self.links[:]:
            hang_up(link)

    def pass_on(self, source: socket.socket, target: socket.socket) -> None:
        """One direction of one connection, until it ends."""
        raise NotImplementedError


class _Link(BaseRequestHandler):
    server: Proxy

    def handle(self) -> None:
        proxy = self.server
        with suppress(OSError), socket.create_connection((HOST, proxy.target_port)) as target:
            proxy.links.append(self.request)
            threading.Thread(target=proxy.pass_on, args=(target, self.request), daemon=True).start()
            proxy.pass_on(self.request, target)


def hang_up(link: socket.socket) -> None:
    with suppress(OSError):
        link.shutdown(socket.SHUT_RDWR)
