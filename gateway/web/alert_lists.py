"""The open alerts, as the pages list them."""

import time
from collections.abc import Callable
from math import inf

from pydantic import BaseModel, Field
from pydantic_core import to_json

from gateway.model.events import AlertEvent
from gateway.model.times import iso
from gateway.service.gateway import Gateway

FRESH_FOR = 0.9  # s; a value or a place may change with no event


class OpenAlerts(BaseModel):
    alerts: list[AlertEvent] = Field(description="The open alerts, most urgent first.")
    unseen: list[AlertEvent] = Field(description="Alarms that cleared with no answer.")
    raised: dict[str, str] = Field(description="When each open alert began, by its id.")
    shelved_until: dict[str, str] = Field(default={}, description="When each shelved alert comes back.")


class AlertList:
    """`OpenAlerts` for one kind of reader. It is made at once, so only what has changed is encoded again."""

    def __init__(
        self, gateway: Gateway, show: Callable[[AlertEvent], AlertEvent], raised: dict[str, str]
    ) -> None:
        self._gateway = gateway
        self._show = show
        self._raised = raised
        self._encoded: dict[str, tuple[AlertEvent, bytes]] = {}
        self._json = b""
        self._expires = -inf

    @property
    def json(self) -> bytes:
        if time.monotonic() > self._expires:
            self._json, self._expires = self._make(), time.monotonic() + FRESH_FOR
        return self._json

    def forget(self) -> None:
        self._expires = -inf

    def _make(self) -> bytes:
        monitor, before, self._encoded = self._gateway.monitor, self._encoded, {}
        lists = monitor.alerts()
        for event in lists["alerts"] + lists["unseen"]:
            known = before.get(event.id)
            self._encoded[event.id] = (
                known if known and known[0] is event else (event, to_json(self._show(event)))
            )
        alerts, unseen = (
            b",".join([self._encoded[event.id][1] for event in lists[name]]) for name in ("alerts", "unseen")
        )
        ends = {key: iso(round(end)) for key, end in monitor.shelved_until().items()}
        parts = alerts, unseen, to_json(self._raised), to_json(ends)
        return b'{"alerts":[%s],"unseen":[%s],"raised":%s,"shelved_until":%s}' % parts
