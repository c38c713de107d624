"""Promise 1 for views that are made in steps. Here the world goes on for minutes while one is made."""

from gateway.monitor.operations.handover_sheet import handover_lines
from gateway.monitor.rescue_sheet import sheet_for

STEPS_A_CHECK = 3


class SlowViews:
    def __init__(self, world):
        self._rig, self._break = world.rig, world.note_break
        self._monitor = self._making = None
        self._inside = set()  # the keys of those who have been inside at every check since it began

    def check(self, muster):
        if self._monitor is not self._rig.monitor:
            self._monitor, self._making = self._rig.monitor, self._make()
        self._muster = muster
        self._inside &= _inside(muster)
        for _ in range(STEPS_A_CHECK):
            next(self._making)

    def _make(self):
        """The others must come to their end, whatever is removed or closed meanwhile."""
        views = self._monitor.views()
        while True:
            self._inside = _inside(self._muster)
            muster = yield from views.people.muster()
            self._check_muster(muster)
            yield from views.places.zones(muster.people)
            yield from views.places.areas({})
            yield from views.devices.listed()
            yield from sheet_for(self._monitor, next(iter(self._rig.open()), None))
            yield from handover_lines(self._monitor._site)

    def _check_muster(self, muster):
        if lost := self._inside - _inside(muster):
            self._break(1, "a muster in steps loses someone who stayed inside", str(sorted(lost)))
        remaining = sum(line.evacuated is False for line in muster.people)
        if (muster.underground, muster.remaining) != (len(_inside(muster)), remaining):
            self._break(7, "a muster's totals differ from its lines", str(muster))


def _inside(muster):
    return {line.key for line in muster.people if line.status != "out"}
