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
        """In one join, since each copy of a long list holds up an emergency."""
        monitor, before, self._encoded = self._gateway.monitor, self._encoded, {}
        parts = [b"{"]
        for name, events in monitor.alerts().items():
            parts.append(b'"%s":[' % name.encode())
            for event in events:
                known = before.get(event.id)
                if not known or known[0] is not event:
                    known = event, to_json(self._show(event))
                self._encoded[event.id] = known
                parts += known[1], b","
            if events:
                parts.pop()
            parts.append(b"],")
        ends = {key: iso(round(end)) for key, end in monitor.shelved_until().items()}
        return b"".join([*parts, b'"raised":%s,"shelved_until":%s}' % (to_json(self._raised), to_json(ends))])
