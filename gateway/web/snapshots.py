"""The site as it is now, worked out once for every open page."""

import asyncio
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from math import inf
from typing import Generic, TypeVar

from pydantic import BaseModel, Field

from gateway.accounts.roles import Caller
from gateway.accounts.vitals import for_anyone, without_score
from gateway.model.events import AlertEvent
from gateway.model.steps import Steps, empty_in_steps, json_in_steps, rows_of
from gateway.model.tasks import timed_in_steps, wait_at_most
from gateway.model.times import iso
from gateway.monitor.layout.plan import PlanGroup
from gateway.monitor.operations.muster import OrderProgress
from gateway.monitor.view_models import AreaView, Closure, DeviceView, WorkerView, ZoneView
from gateway.service.gateway import Gateway
from gateway.store.alert_search import sum_up
from gateway.store.reader import Reader
from gateway.web.alert_lists import FRESH_FOR, AlertList
from gateway.web.forecasts import NetworkOutlooks

T = TypeVar("T")

REST = 20  # times as long as it took to make, so that a huge site slows its pages and not its alarms
LONGEST_REST = 3.0  # s


class SiteRisk(BaseModel):
    level: int | None = Field(description="Of the worst area.")
    p_low: float | None = Field(description="Of the worst area.")
    usual_p_low: float = Field(description="When nothing is known.")


class SystemHealth(BaseModel):
    listening: bool = Field(description="Probes make the round trip through the broker.")
    troubles: list[str] = Field(description="The kinds of the open `system` alerts.")
    devices: int
    silent: int
    counts: dict[str, int] = Field(description="What has come in since the start.")
    started: str
    starter_models: list[str]


class Overview(BaseModel):
    time: str
    underground: int = Field(description="Those missing or in a refuge too.")
    missing: int
    evacuations: list[OrderProgress]
    withdrawals: list[OrderProgress]
    remaining: int = Field(description="People who may still be where any of those applies.")
    risk: SiteRisk
    system: SystemHealth
    areas: list[AreaView]
    zones: list[ZoneView]
    workers: list[WorkerView] = Field(description="Those underground, or under an order to evacuate.")
    nodes: list[DeviceView]
    vehicles: list[DeviceView] = Field(description="Those underground, or in a blast zone outside.")
    closures: list[Closure]
    plan: list[PlanGroup]


@dataclass(frozen=True, slots=True)
class Made(Generic[T]):
    content: T
    json: bytes
    began: float
    expires: float


class Snapshot(Generic[T]):
    """Made in steps when it is asked for, unless the last one is still fresh."""

    def __init__(self, make: Callable[[], Steps[T]]) -> None:
        self._make = make
        self._making = asyncio.Lock()
        self._made: Made[T] | None = None
        self._forgotten_at = -inf
        self._forgotten = asyncio.Event()

    async def get(self) -> Made[T]:
        """Whoever asks while one is being made shares it, unless it began before the last `forget`."""
        asked, forgotten = time.monotonic(), self._forgotten_at
        async with self._making:
            if not (self._made and forgotten < self._made.began and asked <= self._made.expires):
                began = time.monotonic()
                (content, json), cost = await timed_in_steps(self._with_json())
                expires = began + max(FRESH_FOR, min(REST * cost, LONGEST_REST))
                self._made = Made(content, json, began, max(expires, time.monotonic()))
            return self._made

    async def after(self, shown: bytes) -> bytes:
        """The JSON of the next one."""
        while (made := await self.get()).json is shown:
            began, expires = made.began, made.expires
            del made  # or it would be freed here, all at once
            if self._forgotten_at < began:
                await wait_at_most(self._forgotten, expires - time.monotonic())
        return made.json

    def forget(self) -> None:
        self._forgotten_at = time.monotonic()
        self._forgotten.set()
        self._forgotten.clear()

    def _with_json(self) -> Steps[tuple[T, bytes]]:
        rows, self._made = rows_of(self._made.content if self._made else None), None
        yield from empty_in_steps(rows)
        content = yield from self._make()
        return content, (yield from json_in_steps(content))


class Snapshots:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._started = iso(time.time())
        self.forecasts = NetworkOutlooks(gateway)
        self.overview = Snapshot(self._make_overview)
        self.workers = Snapshot(self._make_workers)
        self.devices = Snapshot(lambda: gateway.monitor.views().devices.listed())
        self.raised = {event.id: event.time for event in gateway.monitor.alerts()["alerts"]}
        if self.raised:
            # A damaged page of the journal must not keep the gateway down.
            with suppress(sqlite3.DatabaseError, ValueError), closing(Reader(gateway.folder)) as reader:
                self.raised |= {found.alert.id: found.raised for found in sum_up(reader, self.raised)}
        self._for_anyone = AlertList(gateway, for_anyone, self.raised)
        self._with_reasons = AlertList(gateway, without_score, self.raised)
        gateway.watchers.append(self._follow)

    def alerts_for(self, caller: Caller) -> AlertList:
        return self._with_reasons if caller.may_see_reasons else self._for_anyone

    def forget(self) -> None:
        """Called after a command, so that the next request shows its effect."""
        for snapshot in (self._for_anyone, self._with_reasons, self.overview, self.workers, self.devices):
            snapshot.forget()

    def _follow(self, event: AlertEvent) -> None:
        self._for_anyone.forget()
        self._with_reasons.forget()
        if event.state == "cleared":
            self.raised.pop(event.id, None)
        else:
            self.raised.setdefault(event.id, event.time)

    def _make_workers(self) -> Steps[list[WorkerView]]:
        people = self._gateway.monitor.views().people
        lines = (yield from people.muster()).people
        workers = yield from people.workers(lines)
        yield from empty_in_steps(lines)
        return workers

    def _make_overview(self) -> Steps[Overview]:
        gateway, views = self._gateway, self._gateway.monitor.views()
        muster = yield from views.people.muster()
        yield
        people = [line for line in muster.people if line.status != "out" or line.evacuated is not None]
        workers = yield from views.people.workers(people)
        zones = yield from views.places.zones(people)
        yield from empty_in_steps(people, muster.people)
        nodes = yield from views.devices.listed(nodes_only=True)
        vehicles = yield from views.devices.vehicles()
        areas = yield from views.places.areas(self.forecasts.by_area)
        closures = views.places.closures()
        yield
        plan = views.places.plan()
        yield
        devices, silent = views.devices.count()
        yield
        alerts = gateway.monitor.alerts()["alerts"]
        return Overview(
            time=muster.time,
            underground=muster.underground,
            missing=muster.missing,
            evacuations=muster.evacuations,
            withdrawals=muster.withdrawals,
            remaining=muster.remaining,
            risk=SiteRisk(
                level=max((area.risk.level for area in areas if area.risk.level), default=None),
                p_low=max((area.risk.p_low for area in areas if area.risk.p_low is not None), default=None),
                usual_p_low=round(views.models.network.monotone.baseline, 4),
            ),
            system=SystemHealth(
                listening=gateway.is_healthy,
                troubles=sorted({event.kind for event in alerts if event.category == "system"}),
                devices=devices,
                silent=silent,
                counts=gateway.tally.counts,
                started=self._started,
                starter_models=[name for name, model in views.models.by_name().items() if model.starter],
            ),
            areas=areas,
            zones=zones,
            workers=workers,
            nodes=nodes,
            vehicles=vehicles,
            closures=closures,
            plan=plan,
        )
