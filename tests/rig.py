"""Runs a site's equipment against a real monitor, without the rest of the gateway."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import cache
from pathlib import Path
from types import SimpleNamespace

from gateway.config.models import load_models
from gateway.config.settings import Settings
from gateway.connectors.connector import EQUIPMENT
from gateway.connectors.hub import Hub
from gateway.model.address import Address
from gateway.model.clocks import Clocks
from gateway.model.tally import Tally
from gateway.monitor.engine import Monitor
from gateway.service.running import RunningGroup, connector_groups, prepare_connectors
from gateway.service.site_file import parse_settings
from gateway.store.cursors import Cursors
from tests.live import wait_until
from tests.servers import HOST


def settings_of(text: str) -> Settings:
    return parse_settings(text, Path("site.toml"))


@cache
def _models():
    return load_models(Settings())


async def until(condition: Callable[[], object], explain: Callable[[], object] = str):
    return await asyncio.to_thread(wait_until, condition, explain)


class Rig:
    """`troubles` holds the latest report on each part: a cause in English, or None once it has worked."""

    def __init__(self, config: str, broker_port: int = 0) -> None:
        self.readings, self.troubles, self._watchers = [], {}, []
        self._clocks = Clocks()
        settings = settings_of(config)
        self.monitor = Monitor(settings, _models(), self._clocks.now())
        self.hub = Hub(
            settings,
            Address(HOST, broker_port),
            Tally(),
            take=self.take,
            commit=lambda acknowledge: acknowledge(),
            report_trouble=lambda part, cause: self.troubles.update({part: cause and str(cause)}),
            open_alerts=lambda: self.monitor.alerts()["alerts"],
            watch=self._watchers.append,
            folder=Path(),
            ledger=SimpleNamespace(cursors=Cursors({}), saved={}),
            save=lambda documents: None,
            state=self.monitor.state,
            is_healthy=lambda: True,
            joined_to=self.monitor.views().places.joined_to,
        )

    @asynccontextmanager
    async def running(self) -> AsyncIterator["Rig"]:
        connectors, needs = connector_groups()[EQUIPMENT], prepare_connectors(self.hub.settings)
        equipment = RunningGroup(EQUIPMENT, connectors, self.hub, needs, self._watchers)
        async with asyncio.TaskGroup() as group:
            task = group.create_task(equipment.run())
            yield self
            task.cancel()

    async def take(self, readings) -> None:
        self.readings += readings
        self._announce(self.monitor.process(readings))

    def act(self, command) -> None:
        self._announce(self.monitor.act(command, self._clocks.now()))

    def heard(self) -> list[tuple[str, dict[str, float]]]:
        return [(reading.device, reading.values) for reading in self.readings[:]]

    async def hears(self, device: str, **values: float) -> None:
        await until(lambda: (device, values) in self.heard(), lambda: (self.heard()[-5:], self.troubles))

    async def fails(self, part: str) -> str:
        return await until(lambda: self.troubles.get(part), lambda: self.troubles)

    async def works(self, part: str) -> None:
        await until(lambda: self.troubles.get(part, "") is None, lambda: self.troubles)

    def _announce(self, changes) -> None:
        for _, event in changes.events:
            for watcher in self._watchers:
                watcher(event)
