"""An admin who always wants new code on every tag. One that restarts hears no order and sends no call."""

from gateway.model.updates import Running, Target
from gateway.monitor.operations.updates.fleet import CodeRequest
from gateway.provisioning.packages import Package
from tests.worlds.devices import AT_THE_PORTAL

CODE, SETTINGS = Package("code", b"new", 0), Package("settings", b"same", 0)
TARGET = Target(True, SETTINGS, None, "[]", "[]", lambda *_: {"type": "offer"})
REPORT_EVERY = 60  # s


class Updates:
    """Each tag has the code ready, and stays so, which gives the gateway every chance to err."""

    def __init__(self, world):
        self._world, self._due = world, 0

    def step(self):
        rig, tags = self._world.rig, self._world.tags()
        fleet = rig.monitor.fleet
        fleet.code, fleet.targets = CODE, {tag.name: TARGET for tag in tags}
        if rig.time >= self._due:
            self._due = rig.time + REPORT_EVERY
            for tag in filter(lambda tag: tag.has_link, tags):
                fleet.take(Running(tag.name, rig.time, "old", SETTINGS.id, "", ready=CODE.id))
                fleet.known[tag.name].request = CodeRequest(CODE.id, 1, "Ana")

    def note_install(self, tag):
        if tag.has_link and (depth := tag.truth.plan.depths[tag.cell]) > AT_THE_PORTAL:
            self._world.note_break(4, "a tag is restarted underground", f"{tag.name}, {depth:g} m in")
