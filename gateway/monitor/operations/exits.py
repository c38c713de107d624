"""The dangers that a way out, or a rescuer's way in, must avoid."""

from collections.abc import Mapping

from gateway.monitor.conditions import is_deadly_air
from gateway.monitor.devices import Place
from gateway.monitor.layout.escape import Escape
from gateway.monitor.operations.blasts import Blasts
from gateway.monitor.operations.orders import Orders
from gateway.monitor.operations.withdrawals import Withdrawals
from gateway.monitor.scope import Scope
from gateway.monitor.site import Part


class Exits(Part):
    def escape(self, people: Mapping[str, Place]) -> Escape:
        return self._site.layout.escape(people, self._places(), self._scopes())

    def _places(self) -> list[Place]:
        """Of critical gas, fire and moving ground. A shelved alarm is no less there."""
        places = [
            (area, condition.sure_position)
            for alert in self._book.open.values()
            for condition in alert.members.values()
            if is_deadly_air(condition)
            for area in condition.areas
        ]
        withdrawals = self._site.part(Withdrawals).standing.values()
        return places + [(each.scope.area, position) for each in withdrawals for position in each.ground]

    def _scopes(self) -> list[Scope]:
        """The zones that are being evacuated, and the blast zones that have been closed."""
        zones = [scope for scope in self._site.part(Orders).scopes() if scope.zones]
        return zones + [cycle.scope for cycle in self._site.part(Blasts).cycles.values() if cycle.is_closed]
