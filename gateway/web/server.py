"""Serves HTTP on the gateway's own event loop."""

import asyncio
import secrets
import socket
import ssl
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace

import uvicorn
from fastapi import FastAPI

from gateway.accounts.logins import Logins
from gateway.accounts.roles import Role
from gateway.config.web import Web
from gateway.model.address import Address
from gateway.model.errors import InputError
from gateway.model.tasks import wait_at_most
from gateway.service.gateway import Gateway
from gateway.web.access import Access, offer_access
from gateway.web.app import create_app
from gateway.web.context import WebContext
from gateway.web.feed import EventFeed
from gateway.web.guard import LOGIN, Credentials
from gateway.web.snapshots import Snapshots

LOOPBACK_FOR = {"0.0.0.0": "127.0.0.1", "::": "::1"}


@dataclass(frozen=True, slots=True)
class HttpPort:
    address: Address
    listener: socket.socket
    tls: ssl.SSLContext | None

    @property
    def url(self) -> str:
        """From this machine."""
        local = replace(self.address, host=LOOPBACK_FOR.get(self.address.host, self.address.host))
        return f"{'https' if self.tls else 'http'}://{local}"


@contextmanager
def open_ports(address: Address, settings: Web) -> Iterator[list[HttpPort]]:
    """The public port comes first. With TLS, a plain loopback port for the command line follows."""
    tls = load_certificate(settings)
    if not tls and not address.is_loopback:
        raise InputError(
            f"--http {address} would send passwords and vital signs over the network in the clear. "
            "Give `certificate` and `key` under [web] in site.toml, or listen on 127.0.0.1"
        )
    with ExitStack() as stack:
        ports = [HttpPort(address, stack.enter_context(address.listen("--http")), tls)]
        if tls:
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            ports.append(HttpPort(Address(*listener.getsockname()), listener, None))
        for port in ports:
            port.listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        yield ports


def load_certificate(settings: Web) -> ssl.SSLContext | None:
    if settings.certificate is None:
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    files = f"web.certificate ({settings.certificate}) and web.key ({settings.key})"
    try:
        context.load_cert_chain(settings.certificate, settings.key, password="")
    except ssl.SSLError:
        raise InputError(f"{files} must be a matching pair of PEM files, with no passphrase") from None
    except OSError as error:
        raise InputError(f"cannot read one of {files}: {error.strerror}") from None
    return context


class WebServer:
    def __init__(self, gateway: Gateway, ports: list[HttpPort], logins: Logins, local_token: str) -> None:
        public = ports[0].address
        credentials = Credentials(logins, local_token, public)
        self.url = ports[0].url
        self.context = WebContext(gateway, logins, credentials, EventFeed(gateway), Snapshots(gateway))
        self._ports = ports
        self._app = create_app(self.context, [public.host, *gateway.settings.web.names])

    def link(self, name: str, role: Role) -> str:
        """An address that opens the page logged in, until the gateway stops."""
        return f"{self.url}{LOGIN}?key={self.context.logins.invite(name, role)}"

    async def run(self, until: asyncio.Event) -> None:
        servers = [_Server(self._app, port) for port in self._ports]
        async with asyncio.TaskGroup() as group:
            for server in servers:
                group.create_task(server.run_until_told())
            jobs = (self.context.feed.follow_the_record(), self.context.snapshots.forecasts.keep_current())
            tasks = [group.create_task(job) for job in jobs]
            await until.wait()
            self.context.is_closing = True
            for server in servers:
                server.stop()
            for task in tasks:
                task.cancel()


@contextmanager
def open_web(gateway: Gateway, ports: list[HttpPort]) -> Iterator[WebServer]:
    broker = f"{'mqtts' if gateway.broker.tls else 'mqtt'}://{gateway.broker}"
    access = Access(ports[-1].url, secrets.token_urlsafe(32), gateway.settings.site, broker)
    with (
        closing(Logins(gateway.folder, gateway.settings.web.session_hours)) as logins,
        offer_access(gateway.folder, access),
    ):
        yield WebServer(gateway, ports, logins, access.token)


class _Server(uvicorn.Server):
    def __init__(self, app: FastAPI, port: HttpPort) -> None:
        config = uvicorn.Config(
            app,
            log_config=None,
            log_level="error",
            lifespan="off",
            ws="none",
            proxy_headers=False,  # or anyone on this machine could choose their own address
            server_header=False,
            timeout_graceful_shutdown=2,
        )
        config.load()
        config.ssl = port.tls
        super().__init__(config)
        self._listener = port.listener
        self._stopped = asyncio.Event()

    def stop(self) -> None:
        self.should_exit = True
        self._stopped.set()

    async def main_loop(self) -> None:
        """uvicorn's own wakes ten times a second. A tick numbered 0 renews the `Date` header."""
        while not await self.on_tick(0):
            await wait_at_most(self._stopped, 1)

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The gateway decides when to stop."""
        yield

    async def run_until_told(self) -> None:
        await self.serve([self._listener])
        if not self.should_exit:
            raise RuntimeError("the HTTP server has stopped")
