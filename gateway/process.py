"""The gateway as a process: its folder, broker, HTTP port, log and signals."""

import asyncio
import gc
import logging
import signal
import sys
from collections.abc import Callable, Coroutine, Iterator
from contextlib import AsyncExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from gateway.config.broker import Broker
from gateway.config.settings import Settings
from gateway.model.address import Address
from gateway.model.errors import InputError
from gateway.model.tally import Tally
from gateway.model.wording import catalogue
from gateway.mqtt.login import broker_address
from gateway.mqtt.private_broker import private_broker
from gateway.service.gateway import Gateway
from gateway.service.reloading import Amend, Files, Reloader
from gateway.service.saved_state import load_state
from gateway.service.systemd import Systemd
from gateway.store.folder import claim
from gateway.store.salvage import despite_damage
from gateway.web.server import WebServer, open_ports, open_web

log = logging.getLogger(__name__)

THREAD_TURN = 0.0002  # s


@dataclass(frozen=True, slots=True)
class Endpoints:
    broker: Address
    is_private: bool
    http: Address
    for_devices: Address | None = None  # where the private broker opens to the network

    @classmethod
    def parse(cls, url: str | None, private: str, http: str, settings: Broker | None = None) -> "Endpoints":
        settings = settings or Broker()
        broker = broker_address(url, settings) if url else Address.to_listen_on(private, "--mqtt")
        if settings.for_devices and broker.port == settings.for_devices.port:
            raise InputError(
                f"port {broker.port} is the devices' (`listen` under [broker]), where a login has only one "
                "connection. Give the gateway the broker's own port on loopback, as 127.0.0.1:1883"
            )
        return cls(broker, not url, Address.to_listen_on(http, "--http"), settings.for_devices)


async def run_gateway(
    config: Path | None,
    settings: Settings,
    folder: Path,
    endpoints: Endpoints,
    beside: Callable[[Gateway, WebServer], Coroutine[Any, Any, None]] | None = None,
    amend: Amend | None = None,
) -> None:
    """Run until a signal comes. `beside` runs as long, as the demo's virtual site does.

    `config` is the file that `settings` came from, which is followed for changes. `amend` changes
    them at each loading.
    """
    stop, reload, systemd = asyncio.Event(), asyncio.Event(), Systemd()
    # SIGHUP also comes when a terminal closes, and a demo must not outlive that.
    meanings = {signal.SIGINT: stop, signal.SIGTERM: stop, signal.SIGHUP: stop if beside else reload}
    for number, event in meanings.items():
        asyncio.get_running_loop().add_signal_handler(number, event.set)
    files = Files(config, settings, amend)
    first = files.load_or_fall_back(folder)
    settings, models = first.settings, first.models
    async with AsyncExitStack() as stack:
        stack.enter_context(claim(folder))
        ports = stack.enter_context(open_ports(endpoints.http, settings.web))
        broker, tally = endpoints.broker, Tally()
        if endpoints.is_private:
            private = private_broker(broker, endpoints.for_devices, folder, tally, on_failure=stop.set)
            broker = await stack.enter_async_context(private)
        start = partial(Gateway, settings, models, folder, broker, tally, has_site_file=bool(config))
        gateway = despite_damage(folder, start, partial(load_state, settings, models))
        web = stack.enter_context(open_web(gateway, ports))
        log.info("Site %s: broker %s, %s, data in %s", settings.site, endpoints.broker, web.url, folder)
        if (advice := web.context.logins.why_no_login()) and not beside:
            log.info("Nobody can log in to the page: %s", advice)
        if starters := [name for name, model in models.by_name().items() if model.starter]:
            log.info("Starter models, not trained on this site: %s", ", ".join(starters))
        catalogue("en")  # or the first alert would wait while it is read
        _tune_interpreter()
        companions = [
            Reloader(gateway, files, first, reload).run(systemd.reloading),
            systemd.report_on(gateway, endpoints.is_private),
            *([beside(gateway, web)] if beside else []),
        ]
        with _plain_mistakes():
            async with asyncio.TaskGroup() as group:
                answered = asyncio.Event()  # the last command is stored before the record closes
                group.create_task(web.run(until=stop)).add_done_callback(lambda _: answered.set())
                group.create_task(gateway.run(until=answered))
                tasks = [group.create_task(companion) for companion in companions]
                await stop.wait()
                systemd.tell("STOPPING=1")
                for task in tasks:
                    task.cancel()


@contextmanager
def _plain_mistakes() -> Iterator[None]:
    """A user's mistake that a task finds comes wrapped in the errors of its groups."""
    try:
        yield
    except ExceptionGroup as group:
        error: Exception = group
        while isinstance(error, ExceptionGroup) and len(error.exceptions) == 1:
            error = error.exceptions[0]
        if isinstance(error, InputError):
            raise error from None
        raise


def _tune_interpreter() -> None:
    gc.freeze()  # scanning all that was imported would only add delay
    # An SOS waits out a collection, so the usual one scans little, and the larger ones are rare.
    gc.set_threshold(4000, 5000)
    # After each system call a thread waits out another's turn: an SOS a report's, and the writer the
    # monitor's. At Python's 5 ms, the disk and the monitor would work by turns and not side by side.
    sys.setswitchinterval(THREAD_TURN)
