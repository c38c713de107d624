"""`watch`."""

import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gateway.cli.options import DEFAULT_MQTT, Broker
from gateway.cli.site_options import SiteOptions, with_site_options
from gateway.cli.sites import site_in, warn_of_another_site
from gateway.cli.terminal import STYLES, local_time, notify, print_json, say, start_logging
from gateway.model.errors import InputError
from gateway.web.access import find_access

if TYPE_CHECKING:
    from gateway.config.settings import Settings
    from gateway.mqtt.connection import Connection

SETTLE = 0.5  # s between looks at who is online, in which the retained messages of all sites arrive

All = Annotated[
    bool, typer.Option("--all", help="Every site, on the brokers under [forward] unless --broker names one.")
]


@with_site_options
def watch(options: SiteOptions, broker: Broker = None, all_sites: All = False) -> None:
    """Print the open alerts, and then each alert event as it happens.

    If no broker is named, it is that of the gateway on the data folder, and without settings so is the site.
    """
    import asyncio

    from gateway.service.site_file import find_settings, load_settings

    settings = load_settings(options.config)
    site, url = settings.site, broker or settings.broker.url
    if not url:
        url = _broker_on(options.folder)
        site = site if find_settings(options.config) else site_in(options.folder) or site
        warn_of_another_site(site, options.folder)
    to_cluster = all_sites and not broker
    start_logging()
    with suppress(KeyboardInterrupt):
        asyncio.run(_watch(settings, url, to_cluster, _Screen(None if all_sites else site, options.json)))


def _broker_on(folder: Path) -> str:
    try:
        return find_access(folder).broker
    except InputError:  # a gateway that has yet to start, or another user's
        return DEFAULT_MQTT


async def _watch(settings: "Settings", url: str, to_cluster: bool, screen: "_Screen") -> None:
    from gateway.connectors.forwarding import ForwardingConnector
    from gateway.connectors.forwarding.cluster import stay_on_cluster
    from gateway.mqtt.connection import Session, stay_connected
    from gateway.mqtt.login import broker_address

    if to_cluster and (forward := ForwardingConnector().of(settings)):
        await stay_on_cluster(forward, Session(), screen.follow, screen.tell_failure)
    await stay_connected(broker_address(url, settings.broker), Session(), screen.follow)


class _Screen:
    """Of one site or, with none named, of all."""

    def __init__(self, site: str | None, as_json: bool) -> None:
        from gateway.cli.event_printer import EventPrinter
        from gateway.model.topics import Topics
        from gateway.mqtt.subscriber import AlertFeed, Sites

        self._site = site
        self._as_json = as_json
        self._printer = EventPrinter(as_json)
        self._feed = AlertFeed(Topics(site or "+"))
        self._sites = Sites()
        self._shown: dict[str, bool] = {}
        self._failures: set[str] = set()

    async def follow(self, connection: "Connection") -> None:
        import asyncio

        await connection.subscribe(*self._feed.topics)
        self._failures.clear()
        notify(f"Watching {self._feed.topics[0]}")
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(SETTLE):
                    while True:
                        messages = await connection.receive()
                        for message in messages:
                            self._sites.hear(
                                message.topic, message.payload, message.retained, time.monotonic()
                            )
                            self._show_events(message.topic, message.payload)
                        connection.acknowledge(messages)
            self._show_sites(self._sites.online(time.monotonic()))

    def tell_failure(self, error: Exception) -> None:
        if isinstance(error, InputError):
            raise error
        if str(error) not in self._failures:
            self._failures.add(str(error))
            notify(f"NO SITE IS WATCHED until a node answers: {error}")

    def _show_events(self, topic: str, payload: bytes) -> None:
        for event in self._feed.news(topic, payload):
            self._printer.print(event, None if self._site else f"{local_time(event.time)}  {event.site:12}")

    def _show_sites(self, online: dict[str, bool]) -> None:
        changed = {site: is_on for site, is_on in online.items() if self._shown.get(site) != is_on}
        self._shown = online
        if not changed:
            return
        if self._site:
            notify("The gateway is online" if online[self._site] else "THE GATEWAY IS OFFLINE")
        elif self._as_json:
            for site, is_on in changed.items():
                print_json({"site": site, "gateway": "online" if is_on else "offline"})
        else:
            on, off = (", ".join(site for site in online if online[site] is is_on) for is_on in (True, False))
            line = f"Sites online: {on or 'none'}" + (f". OFFLINE: {off}" if off else "")
            say(line, STYLES["critical"] if off else "green")
