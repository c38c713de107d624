"""Sirens and beacons, and which alerts sound them."""

import asyncio
from collections.abc import Iterable
from functools import partial
from typing import Literal

from gateway.config.settings import Settings
from gateway.connectors.alert_filters import Kinds
from gateway.connectors.connector import EQUIPMENT, Checks, Checkup, Connector
from gateway.connectors.hub import Hub, Outage
from gateway.connectors.relays import Relay, RelayDriver, check_relay, validate_relay
from gateway.connectors.serial.port import unless_busy
from gateway.connectors.sources import SourceName
from gateway.model.events import RANK, AlertEvent, Severity
from gateway.model.names import may_be_same_area
from gateway.model.readings import Name
from gateway.monitor.conditions import is_deadly_air

SAMPLE = """\
## A siren or a beacon, on a Modbus coil or an MQTT `topic`.
# [sirens.portal]
# modbus = "rs485"
# unit_id = 9
# coil = 0
# kinds = ["evacuation", "gas"]
"""


class Siren(Relay):
    """A siren or a beacon, on a Modbus coil or an MQTT topic."""

    severity: Severity = "critical"
    kinds: Kinds = []  # none: every kind but the gateway's own troubles
    area: Name | None = None
    until: Literal["acknowledged", "cleared"] = "acknowledged"


Sirens = dict[SourceName, Siren]


class SirensConnector(Connector[Sirens]):
    name = "sirens"
    settings = Sirens
    sample = SAMPLE
    group = EQUIPMENT

    async def run(self, hub: Hub, section: Sirens) -> None:
        async with asyncio.TaskGroup() as group:
            for name, siren in section.items():
                driver = RelayDriver(hub, siren, Outage(hub, "siren", name), partial(calls_for, siren))
                group.create_task(driver.run())

    def checks(self, section: Sirens, checkup: Checkup) -> Checks:
        for name, siren in section.items():
            yield f"sirens.{name}", unless_busy(check_relay(siren, checkup))

    def outages(self, section: Sirens) -> Iterable[str]:
        return [f"siren/{name}" for name in section]

    def uses(self, section: Sirens) -> Iterable[tuple[str, str]]:
        return [("outlet", siren.outlet) for siren in section.values()]

    def validate(self, section: Sirens, site: Settings) -> None:
        for name, siren in section.items():
            validate_relay(f"sirens.{name}", siren, siren.area, site)


def calls_for(siren: Siren, event: AlertEvent) -> bool:
    if event.state in ("cleared", "shelved") or not any(
        may_be_same_area(siren.area, area) for area in event.areas
    ):
        return False
    if event.kind == "withdrawal":
        return _calls_for_withdrawal(siren, event)
    is_chosen = not event.kinds.isdisjoint(siren.kinds) if siren.kinds else event.category != "system"
    if event.is_drill:
        return is_chosen and event.details["sirens"]
    if not is_chosen or RANK[event.severity] < RANK[siren.severity]:
        return False
    # An operator's answer does not get anybody out of the tunnel.
    must_leave = event.kind == "evacuation" or is_deadly_air(event)
    return event.state != "acknowledged" or must_leave or siren.until == "cleared"


def _calls_for_withdrawal(siren: Siren, event: AlertEvent) -> bool:
    """It sounds in place of its causes, since a siren that stopped would be taken for an all-clear."""
    sounding = event.details["sounding"]
    if event.details["causes"] and not sounding:  # a salvaged record may have lost the causes
        return False
    return not siren.kinds or not {event.kind, *sounding}.isdisjoint(siren.kinds)
