"""Test gas is no air, and a head that has been moved is where it was put."""

from dataclasses import replace
from math import dist

from gateway.model.steps import at_once
from tests.worlds.devices import MINUTE, SETTLED_AFTER, Node
from tests.worlds.plan import CELL
from tests.worlds.truth import SPAN

KINDS = ("gas", "gas_rising")


class Heads:
    def __init__(self, world):
        self._world, self._truth, self._break = world, world.truth, world.note_break
        self._read = set()  # each name and gas that has had a bad value which may be taken for air
        self._spilt = set()  # those of them whose value was test gas

    def as_air(self, report, is_queued):
        """The report without what a head read under test, unless the gateway cannot tell that it did."""
        node, hazards = report.device, report.hazards
        test = node.test_at(report.taken)
        if test and self._is_plain(report, test, is_queued):
            hazards = {key: each for key, each in hazards.items() if key not in SPAN}
        elif test:
            self._spill(report, test)
            hazards = {key: None if key in SPAN else each for key, each in hazards.items()}
        elif report.test and report.test.quantity in hazards:
            hazards = hazards | {report.test.quantity: self._spill(report, report.test)}
        self._read |= {(node.name, key) for key, each in hazards.items() if each}
        self._read |= {(node.name, key) for key in report.maybe_lost}
        return report if hazards is report.hazards else replace(report, hazards=hazards)

    def check_events(self, events):
        for event in events:
            if event.kind not in KINDS or event.device is None:
                continue
            key = event.device, event.details["quantity"]
            is_read = key in self._read
            if "average_s" in event.details:  # a wearer's is of the air about them, whoever measured it
                is_read = any(quantity == key[1] for _, quantity in self._read)
            if not is_read or self._is_test_gas(*key, event.details.get("value")):
                self._break(0, "test gas sounds", f"{event.device}: {event.message}")

    def check_devices(self, views):
        nodes = {
            each.name: each for each in self._world.devices if isinstance(each, Node) and not each.has_twin
        }
        for view in filter(lambda each: each.name in nodes, views):
            node = nodes[view.name]
            for quantity, measure in view.values.items():
                is_no_air = node.test_at(self._truth.now) or self._is_test_gas(
                    node.name, quantity, measure.value
                )
                if quantity in SPAN and is_no_air and not measure.stale:
                    self._break(
                        7, "a head under test is shown as the air", f"{node.name}: {quantity} {measure}"
                    )
            if node.moved_at > 0 and not self._is_at(view, node):
                self._break(7, "a moved head is shown elsewhere", f"{node.name}: {view.area} {view.position}")

    def check_zones(self, views):
        is_testing = any(each.test_at(self._truth.now) for each in self._world.devices)
        for zone in at_once(views.places.zones([])) if is_testing else ():
            for quantity, measure in zone.values.items():
                if not measure.stale and all(
                    self._is_test_gas(each, quantity, measure.value) for each in zone.devices
                ):
                    self._break(
                        7, "test gas is shown as a zone's air", f"{zone.devices}: {quantity} {measure}"
                    )

    def is_in_service(self, node):
        """And it has had time to report since."""
        since = self._truth.now - MINUTE
        return node.moved_at < since and all(test.end < since for test in node.tests)

    def _is_plain(self, report, test, is_queued):
        """Whether the gateway can tell when it was taken, and by which device."""
        node, now = report.device, self._truth.now
        is_overtaken = report.taken not in test.arrived and report.taken < max(test.arrived, default=0)
        test.arrived.add(report.taken)
        if node.has_twin or report.is_cut or (is_overtaken and now >= test.end):  # as by a clock set back
            return False
        if "ts" in report.content and node.has_bad_clock:
            return report.taken == now and not is_queued and node.steady_for >= SETTLED_AFTER
        return "ts" in report.content or not is_queued

    def _spill(self, report, test):
        """Test gas after its time must sound, and may if its time is in doubt. It harms nobody."""
        node, now = report.device, self._truth.now
        if test.spill is None:
            test.spill = self._truth.add_hazard(report.cell, test.quantity, SPAN[test.quantity], now)
        test.spill.ends = now
        self._spilt.add((node.name, test.quantity))
        self._read |= {(node.name, key) for key in SPAN}
        return test.spill

    def _is_test_gas(self, name, quantity, value):
        """A detector's flag is the same for test gas as for a leak."""
        return value == SPAN.get(quantity) != 1 and (name, quantity) not in self._spilt

    def _is_at(self, view, node):
        drive = self._truth.plan.drives.get(view.area)
        return (
            drive and view.position is not None and dist(drive.cell(view.position), node.cell) * CELL <= CELL
        )
