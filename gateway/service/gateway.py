"""The live gateway: joins the broker, the monitor, the record and the connectors."""

import asyncio
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from gateway.config.models import Models
from gateway.config.settings import Settings
from gateway.connectors.hub import Hub
from gateway.connectors.native.admission import Admission
from gateway.connectors.native.confirmations import Confirmations
from gateway.connectors.native.publisher import Publisher
from gateway.model.address import Address
from gateway.model.changes import Changes, Documents
from gateway.model.clocks import HEALTHY_FOR, PROBE_EVERY, Clocks
from gateway.model.events import AlertEvent
from gateway.model.readings import Inspection, PointSurvey, Reading
from gateway.model.tally import Tally
from gateway.model.tasks import give_way
from gateway.model.topics import Topics
from gateway.model.wording import Words, text
from gateway.monitor.command import Command
from gateway.monitor.engine import Monitor
from gateway.mqtt.claim import Claimant
from gateway.provisioning.registry import Registry
from gateway.service.judging import Judge
from gateway.service.links import Links
from gateway.service.packaging import Packager
from gateway.service.running import Needs, RunningGroup, connector_groups, prepare_connectors
from gateway.store.housekeeping import Housekeeping
from gateway.store.ledger import Ledger
from gateway.store.recorder import Recorder
from gateway.store.writer import Writer

DEAF_ALERT_AFTER = 30.0  # s
# Each slice of a sheet saves the alerts that it has changed, and one alert may name thousands of points.
SLICE_POINTS, SLICE_ROWS = 6, 500
FIRST_PROBE_EVERY = 0.1  # s, until one has come back
TASKS_END_WITHIN = 15.0  # s; a write to InfluxDB may take 10


class Gateway:
    def __init__(
        self,
        settings: Settings,
        models: Models,
        folder: Path,
        broker: Address,
        tally: Tally | None = None,
        has_site_file: bool = False,
    ) -> None:
        self.folder = folder
        self.broker = broker
        self._has_site_file = has_site_file
        self.tally = tally or Tally()
        self.watchers: list[Callable[[AlertEvent], None]] = []
        self.is_running = asyncio.Event()
        self._topics = Topics(settings.site)
        self._troubles: dict[str, Words | None] = {}
        self._writer = Writer(folder)
        self.ledger = ledger = Ledger(self._writer)
        self.announced = ledger.announced
        self.clocks = Clocks(float(ledger.own.get("clock_lead", 0)))
        self._judge = Judge(settings, models, self.clocks.now, ledger, self.tally, self.apply)
        self._publisher = Publisher(self._topics, self._state, ledger.cursors["alerts"], ledger.unsent)
        self._recorder: Recorder = Recorder(
            self._writer,
            lambda stored: self._links.confirm(stored),
            partial(self.report_trouble, "storage"),
            self._fill_new_record,
        )
        known = ledger.saved["devices"], ledger.saved["areas"], Registry(folder).has
        admission = Admission(*known, self.tally)
        confirmations = Confirmations(self._topics, self._writer.stored_ranges)
        self._links = Links(
            self._judge, self.clocks, self.tally, self._publisher, self._recorder, admission, confirmations
        )
        hub, needs = self._hub(), prepare_connectors(settings)
        self._groups = [
            RunningGroup(name, connectors, hub, needs, self.watchers)
            for name, connectors in connector_groups().items()
        ]
        self._housekeeping = Housekeeping(folder, self._recorder.note_damage, self.report_trouble)
        self._housekeeping.follow(self.settings, self.models)
        self.report_trouble("storage", None)

    @property
    def monitor(self) -> Monitor:
        """A reload replaces it, so ask afresh after any wait."""
        return self._judge.monitor

    @property
    def settings(self) -> Settings:
        return self._judge.settings

    @property
    def models(self) -> Models:
        return self._judge.models

    @property
    def is_alive(self) -> bool:
        """The core loop turns, whatever the broker does."""
        return time.monotonic() - self._judge.ticked_at <= HEALTHY_FOR

    @property
    def is_healthy(self) -> bool:
        return self.clocks.is_healthy and self.is_alive

    async def act(self, command: Command) -> list[AlertEvent]:
        """Carry out a person's command, or raise `Refused`. Gives the events it caused, once it is stored."""
        return await self._store(self.monitor.act(command, self.clocks.now()))

    async def inspect(self, inspection: Inspection) -> list[AlertEvent]:
        await self._judge.prepare([inspection])
        return await self._store(self.monitor.process([inspection]))

    async def take_survey(self, points: list[PointSurvey]) -> None:
        """In slices, so that a long sheet holds up no emergency."""
        for some in _sliced(points):
            self._judge.take(some)
            await self._recorder.room()
            await give_way()
        for some in _sliced(points):  # once all are in, since each is forecast from the others
            self.apply(self.monitor.review_points([point.name for point in some]))
            await give_way()
        self._judge.tick()  # a group's alert names its new members at a tick
        await self._recorder.flush()

    def reconfigure(self, settings: Settings, models: Models, needs: Needs) -> None:
        """Between two slices of input, so each reading is judged by the old or by the new."""
        self._judge.renew(settings, models)
        for connectors in self._groups:
            connectors.follow(settings, needs)
        self._housekeeping.follow(self.settings, self.models)

    def note_open_pages(self, count: int) -> None:
        self._links.has_open_pages = count > 0

    def apply(self, changes: Changes) -> None:
        """Alerts go out first: they wait for no disk."""
        self._publisher.send(changes)
        self._recorder.add(changes)
        self.ledger.note(changes)
        for number, event in changes.events:
            self.announced.append((number, event))
            for watcher in self.watchers:
                watcher(event)

    def report_trouble(self, kind: str, cause: Words | None) -> None:
        if self._troubles.get(kind, "") != cause:
            self._troubles[kind] = cause
            self.apply(self.monitor.report_trouble(kind, cause, self.clocks.now().time))
            self._recorder.commit()

    async def run(self, until: asyncio.Event) -> None:
        """A task that fails ends the others, and the process: a gateway must never be half alive."""
        claimant = Claimant(self.broker, self.settings.site, self.folder)
        with closing(self._writer):
            async with asyncio.TaskGroup() as group:
                claiming = group.create_task(claimant.run())
                await claimant.first_look()  # a second gateway must not switch a siren
                parts: list[asyncio.Task[Any]] = [group.create_task(each.run()) for each in self._groups]
                parts.append(group.create_task(self._housekeeping.run()))
                packager = Packager(self.folder, self._judge, self.report_trouble, self._has_site_file)
                parts.append(group.create_task(packager.keep_settings()))
                parts.append(group.create_task(packager.compile_code()))
                core = [
                    group.create_task(self._recorder.run()),
                    group.create_task(self._links.run(self.broker, claimant.is_granted)),
                    group.create_task(self._keep_time()),
                    group.create_task(self._publisher.keep_state_current()),
                ]
                self.is_running.set()
                await until.wait()
                claiming.cancel()
                await self._finish(parts)
                await _end(core)

    async def _keep_time(self) -> NoReturn:
        """Deadlines pass, and probes go out, whether or not anything comes in."""
        began = time.monotonic()
        while True:
            self._publisher.publish(self._topics.probe, self.clocks.probe())
            self._judge.tick()
            self.report_trouble("monitor", self._judge.trouble)
            self.report_trouble("refused", self.tally.refusing)
            if self.clocks.deaf_for > DEAF_ALERT_AFTER:
                self.report_trouble("broker", text("cause.no_round_trip"))
            elif self.clocks.is_healthy:
                self.report_trouble("broker", None)
            self._save_progress()
            is_starting = not self.is_healthy and time.monotonic() - began < PROBE_EVERY
            await asyncio.sleep(FIRST_PROBE_EVERY if is_starting else PROBE_EVERY)

    async def _finish(self, parts: list[asyncio.Task[Any]]) -> None:
        self._links.is_stopping = True
        self.apply(self.monitor.save_everything())
        await self._recorder.flush()
        await self._publisher.sign_off()
        await _end(parts)
        self._save_progress()
        await self._recorder.flush()

    async def _store(self, changes: Changes) -> list[AlertEvent]:
        self.apply(changes)
        await self._recorder.flush()
        return [event for _, event in changes.events]

    def _state(self) -> dict[str, Any]:
        return self.monitor.state()

    def _save_progress(self) -> None:
        self.ledger.cursors["alerts"] = self._publisher.cursor
        documents = self.ledger.cursors.collect()
        if (lead := self.clocks.new_lead()) is not None:
            documents["gateway", "clock_lead"] = b"%f" % lead
        self._save(documents)
        self._recorder.commit()

    def _save(self, documents: Documents) -> None:
        self.apply(Changes(documents=documents))

    def _fill_new_record(self) -> None:
        self.apply(self.monitor.save_everything())
        self._housekeeping.follow(self.settings, self.models)

    async def _take_from_equipment(self, readings: list[Reading]) -> None:
        """An alert is stored at once. Plain readings go with the next commit, within a second."""
        last_entry = self.ledger.last_entry
        await self._links.hand_in(readings)
        if self.ledger.last_entry != last_entry:
            self._recorder.commit()
        await give_way()

    def _hub(self) -> Hub:
        return Hub(
            self.settings,
            self.broker,
            self.tally,
            take=self._take_from_equipment,
            commit=self._recorder.commit,
            report_trouble=self.report_trouble,
            open_alerts=lambda: self.monitor.alerts()["alerts"],
            watch=self.watchers.append,
            folder=self.folder,
            ledger=self.ledger,
            save=self._save,
            state=self._state,
            is_healthy=lambda: self.is_healthy,
            joined_to=lambda area: self.monitor.views().places.joined_to(area),
        )


def _sliced(points: list[PointSurvey]) -> Iterator[list[PointSurvey]]:
    some: list[PointSurvey] = []
    for point in points:
        some.append(point)
        if len(some) >= SLICE_POINTS or sum(len(each.rows) for each in some) >= SLICE_ROWS:
            yield some
            some = []
    if some:
        yield some


async def _end(tasks: Collection[asyncio.Task[Any]]) -> None:
    """Under Python 3.11, `wait_for` loses a cancellation that comes just as its wait ends."""
    while tasks:
        for task in tasks:
            task.cancel()
        _, tasks = await asyncio.wait(tasks, timeout=TASKS_END_WITHIN)
