"""Nodes whose sirens have long had other gas limits than the site's. They share one advisory."""

from gateway.model.alert_kinds import AlertKind
from gateway.model.readings import Tick
from gateway.model.wording import text
from gateway.monitor.conditions import Condition
from gateway.monitor.operations.updates.fleet import Fleet
from gateway.monitor.site import Review

SIREN_LIMITS = AlertKind("siren_limits", "device", is_impersonal=True)
NOTICE_AFTER = 900.0  # s
MOST_NAMED = 10
NO_LEVELS = "[]"  # so unknown limits count as other ones only on a node that should have some


class SirenLimits(Review):
    every = 5.0

    def review(self, now: Tick) -> None:
        fleet, late = self._site.part(Fleet), []
        for name, installed in fleet.known.items():
            if target := fleet.target(name):
                differs = target.levels != (installed.levels or NO_LEVELS)
                if differs != (installed.differs_since is not None):
                    installed.differs_since = now.clock if differs else None
                    fleet.known.touch(name)
            if installed.differs_since is not None and now.clock - installed.differs_since >= NOTICE_AFTER:
                late.append(name)
        self._book.settle(SIREN_LIMITS.name, "sirens/", _condition(sorted(late), now.time), now.time)


def _condition(names: list[str], time: float) -> Condition | None:
    if not names:
        return None
    key = "update.sirens_many" if names[MOST_NAMED:] else "update.sirens"
    message = text(key, nodes=names[:MOST_NAMED], more=len(names[MOST_NAMED:]))
    action = text("update.sirens_action")
    return Condition(SIREN_LIMITS.name, "advisory", message, action, time, details={"nodes": names})
