"""The one core. The live gateway, `replay` and the tests all drive it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from gateway.config.models import Models
from gateway.config.settings import Settings
from gateway.model.changes import Changes
from gateway.model.commands import Refused
from gateway.model.events import RANK, AlertEvent
from gateway.model.point_names import KnownPoint
from gateway.model.readings import Inspection, Item, PointSurvey, Tick
from gateway.model.sequences import Sequences
from gateway.model.steps import at_once
from gateway.model.times import iso
from gateway.model.updates import Fetch, Running
from gateway.model.wording import Text, Words
from gateway.monitor.alerts import AlertBook
from gateway.monitor.belief.devices import Devices
from gateway.monitor.command import Command
from gateway.monitor.devices import NEVER
from gateway.monitor.discovery import all_parts
from gateway.monitor.journal import Journal, Saved
from gateway.monitor.last_heard import LastHeard
from gateway.monitor.layout import Layout
from gateway.monitor.life_cycle import LifeCycle
from gateway.monitor.operations.blasts import Blasts
from gateway.monitor.operations.faces import Faces
from gateway.monitor.operations.muster import Muster
from gateway.monitor.operations.orders import Orders
from gateway.monitor.operations.people import Personnel
from gateway.monitor.operations.refuges import Refuges
from gateway.monitor.operations.tags import Tags
from gateway.monitor.operations.updates.fleet import Fleet
from gateway.monitor.operations.updates.transfers import Transfers
from gateway.monitor.operations.warnings import Warnings
from gateway.monitor.operations.withdrawals import Withdrawals
from gateway.monitor.passes import Passes
from gateway.monitor.presence import Presences
from gateway.monitor.repair import repair
from gateway.monitor.roster import Roster
from gateway.monitor.rules.battery import Batteries
from gateway.monitor.rules.calls import Calls
from gateway.monitor.rules.exposure_views import ExposureView, exposure_view
from gateway.monitor.rules.ground.areas import Areas
from gateway.monitor.rules.ground.ground_views import GroundViews
from gateway.monitor.rules.ground.point_views import PointView, view_of
from gateway.monitor.rules.ground.points import Points
from gateway.monitor.rules.ground.surveys import Surveys
from gateway.monitor.rules.limits import Limits
from gateway.monitor.rules.overstay import Overstays
from gateway.monitor.rules.sensor_faults import Faults
from gateway.monitor.rules.silence import Silence
from gateway.monitor.rules.stillness import Stillness
from gateway.monitor.rules.vitals import Vitals
from gateway.monitor.rules.zone_air import ZoneAir
from gateway.monitor.site import Part, Site
from gateway.monitor.steady_clock import SteadyClock
from gateway.monitor.trouble import trouble_condition
from gateway.monitor.views import Views

# A tick reaches these in this order: who is where, what is wrong, and then what people are told.
IN_ORDER: tuple[type[Part], ...] = (
    *(Presences, Tags, Refuges, Personnel, LastHeard),
    *(Silence, Batteries, Stillness, Overstays),
    *(Orders, Warnings, Withdrawals, Faces, Blasts),
)


@dataclass(frozen=True, slots=True)
class Memory:
    """What the record knows from earlier runs."""

    saved: Saved = field(default_factory=dict)
    sequences: Sequences = field(default_factory=Sequences)
    last_entry: int = 0
    salt: str = ""  # tells this record's alert ids from another's
    is_kept: bool = True  # a replay has no record, so it is spared saving its state


class Monitor:
    """Takes readings, inspections and ticks in order, and says what changed."""

    def __init__(self, settings: Settings, models: Models, now: Tick, memory: Memory | None = None) -> None:
        memory = memory or Memory()
        journal = Journal(memory.saved, memory.last_entry, memory.is_kept)
        self._clock = SteadyClock(journal, now)
        layout = Layout(settings, journal)
        book = AlertBook(settings.site, journal, memory.salt, layout)
        registers = Devices(settings, journal, layout, now.time), layout, Roster(journal)
        self._site = site = Site(settings, models, journal, book, *registers, self._clock.correct(now))
        Calls(site)  # a part enters itself in the site
        limits = Limits(site)
        Faults(site)
        self._air = ZoneAir(site, limits)
        Vitals(site, limits)
        self._areas = Areas(site)
        self._points = Points(site, self._areas, limits)
        for kind in (*IN_ORDER, *all_parts()):
            if kind is not LifeCycle:
                site.part(kind)
        self._life_cycle = LifeCycle(site)  # last, so that a tick publishes what the others amend
        self._blasts = site.part(Blasts)
        self.fleet = site.part(Fleet)
        self._passes = Passes(site, memory.sequences)
        repair(site)
        for part in site.parts.values():
            part.start()
        self._review_layout()

    def take_over(self, old: "Monitor") -> None:
        """Go on, with new settings or models, from a monitor whose saved state this one was made from."""
        self._site.now = old._site.now  # silence is judged no further than the last tick
        for kind, part in self._site.parts.items():
            part.take_over(old._site.parts[kind])

    def process(self, items: Iterable[Item]) -> Changes:
        readings = self._passes.take(items, self._take_other)
        changes = self._site.journal.collect()
        changes.readings += readings
        return changes

    def act(self, command: Command, now: Tick) -> Changes:
        """Carry out a person's command and record it, or raise `Refused`."""
        site = self._site
        before, site.now, revision = site.now, self._clock.correct(now), site.layout.revision
        try:
            command = command.resolve(site)
            command.carry_out(site)
        except Refused:
            site.now = before
            raise
        site.journal.note("action", now.time, command)
        if site.layout.revision != revision:
            self._review_layout()
        self._tick(site.now)
        return site.journal.collect()

    def groundwork_for(self, inspection: Inspection) -> Callable[[], object]:
        return self._areas.groundwork_for(inspection)

    def summary_of(self, command: Command) -> Text | None:
        return command.summary(self._site)

    def review_points(self, names: Iterable[str] | None = None) -> Changes:
        """Make the settlement forecasts that are waiting for a tick: of these points, or of all."""
        self._points.review(names)
        return self._site.journal.collect()

    def alerts(self) -> dict[str, list[AlertEvent]]:
        """The open alerts, most urgent first, and the alarms that cleared with no answer."""
        events = list(map(self._site.book.present, self._site.book.open.values()))
        return {
            "alerts": sorted(
                events, key=lambda event: (event.is_drill, -RANK[event.severity], event.time, event.id)
            ),
            "unseen": sorted(self._life_cycle.unseen.values(), key=lambda event: (event.time, event.id)),
        }

    def shelved_until(self) -> dict[str, float]:
        """The time at which each shelved alert comes back, by its id."""
        now, alerts = self._site.now, self._site.book.open
        return {
            key: now.time + alert.shelved_until - now.clock
            for key, alert in alerts.items()
            if alert.shelved_until is not None
        }

    def points(self) -> list[PointView]:
        read = (point for point in self._points.known.values() if point.time > NEVER)
        return [view_of(self._site, point) for point in read]

    def known_points(self) -> list[KnownPoint]:
        """What a sheet's points are matched against."""
        return self._site.part(Surveys).known()

    def ground(self) -> GroundViews:
        return GroundViews(self._site, self._points)

    def exposure(self, who: str | None = None) -> ExposureView:
        return exposure_view(self._site, who)

    def muster(self) -> Muster:
        return at_once(self.views().people.muster())

    def views(self) -> Views:
        return Views(self._site)

    def report_trouble(self, kind: str, cause: Words | None, time: float) -> Changes:
        """Raise an alert about the gateway itself or, with no cause, clear it."""
        self._site.book.settle(
            kind, "gateway/", trouble_condition(kind, cause, time) if cause else None, time
        )
        return self._site.journal.collect()

    def save_everything(self) -> Changes:
        self._site.journal.touch_everything()
        return self._site.journal.collect()

    def state(self) -> dict[str, Any]:
        """The retained `state` message. It holds no vital signs."""
        site = self._site
        return {
            "time": iso(site.now.time),
            "site": site.settings.site,
            **self.alerts(),
            "risk": self._areas.summary(),
            "zones": self._air.by_zone(site.now.time),
            "starter_models": [name for name, model in site.models.by_name().items() if model.starter],
        }

    def _take_other(self, item: Tick | Inspection | PointSurvey | Running | Fetch) -> None:
        if isinstance(item, Tick):
            self._tick(self._clock.correct(item))
        elif isinstance(item, PointSurvey):
            self._site.part(Surveys).take(item)
        elif isinstance(item, Running | Fetch):
            self._site.part(Transfers).take(item)
        else:
            self._areas.inspect(item)

    def _review_layout(self) -> None:
        for part in self._site.parts.values():
            part.review_layout()

    def _tick(self, now: Tick) -> None:
        self._site.now = now
        self._clock.remember(now)
        for part in self._site.parts.values():
            part.tick(now)
