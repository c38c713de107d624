"""Views of the people, and of whom an alert is about."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime

from gateway.model.commands import Person, Refused
from gateway.model.steps import Steps, map_in_steps
from gateway.monitor.layout.escape import WayOut
from gateway.monitor.operations.exits import Exits
from gateway.monitor.operations.handover import Handovers, HandoverSheet
from gateway.monitor.operations.muster import Muster, MusterLine, RollCall
from gateway.monitor.operations.people import Personnel
from gateway.monitor.roster import PERSON, TAG, muster_key
from gateway.monitor.rules.trapped import Rescue, Row
from gateway.monitor.site import Site
from gateway.monitor.view_models import OpenEmergency, WorkerView
from gateway.monitor.views.severities import severities_by_device


class PeopleViews:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._quantities = site.settings.all_quantities

    def muster(self) -> Steps[Muster]:
        return self._site.part(RollCall).take()

    def line(self, key: str) -> MusterLine:
        return self._site.part(RollCall).line_of(key.removeprefix(TAG))

    def handover(self) -> Steps[HandoverSheet]:
        return self._site.part(Handovers).show()

    def roster(self) -> list[Person]:
        return list(self._site.roster.people.values())

    def workers(self, people: list[MusterLine]) -> Steps[list[WorkerView]]:
        severities = severities_by_device(self._site)

        def worker(line: MusterLine) -> WorkerView:
            tag = self._site.devices.known.get(line.tag or "")
            battery = tag.values.get("battery") if tag else None
            return WorkerView(**vars(line), battery=battery, severity=severities.get(line.tag or ""))

        return map_in_steps(worker, people)

    def ways_in(self, people: list[MusterLine]) -> Steps[dict[str, WayOut]]:
        """By each one's `key`, their way to a portal. A rescuer follows it backwards."""
        places = {line.key: (line.area, line.position) for line in people if line.status != "out"}
        yield
        return (yield from self._site.part(Exits).escape(places).to_portals())

    def is_open(self, alert: str) -> bool:
        return alert in self._site.book.open

    def trapped(self, alert: str) -> list[Row]:
        return self._site.part(Rescue).people(self._site.book.open[alert])

    def named_by(self, alert: str) -> set[str]:
        """The keys of those whom an open alert is about. A call stays its caller's, wherever the tag goes."""
        known, wearers = self._site.devices.known, set()
        for subject, condition in self._site.book.open[alert].members.items():
            if subject.startswith(PERSON):
                wearers.add(subject)
            elif (tag := known.get(condition.device or "")) and tag.is_wearable:
                wearers.add(tag.wearer)
        return set(map(muster_key, wearers))

    def emergencies(self, raised: Mapping[str, str]) -> Steps[list[OpenEmergency]]:
        """`raised` has the time at which each alert began. An evacuation names no tag, and so is nobody's."""
        found = []
        for alert in list(self._site.book.open.values()):
            yield
            event = alert.event
            since = datetime.fromisoformat(raised.get(event.id, event.time)).timestamp()
            for subject, condition in alert.members.items():
                tags = [condition.device] if condition.device else condition.devices
                if event.category == "emergency":
                    found += [OpenEmergency(tag, _person_key(subject), since) for tag in tags]
                elif event.category == "health" and condition.severity == "critical":
                    # Handing a tag over clears these, so they are about whoever wears it now.
                    found += [OpenEmergency(tag, self.wearer_of(tag), since) for tag in tags]
        return found

    def names_of(self, whom: list[str]) -> list[str]:
        """Each is a key, an id, a tag or a name. One that stands for nobody is left out."""
        wearers = []
        for who in whom:
            with suppress(Refused):
                wearers.append(self._site.part(Personnel).find(who))
        return list(filter(None, map(self._site.roster.name_of, wearers)))

    def id_of(self, key: str | None) -> str | None:
        return self._site.roster.id_of(key or "")

    def wearer_of(self, tag: str) -> str | None:
        """The person's key."""
        device = self._site.devices.known.get(tag)
        return _person_key(device.wearer) if device else None

    def vital_signs(self) -> Iterator[tuple[str, str, float, float]]:
        """Each tag's newest: its name, the quantity, the value and the time."""
        for device in self._site.devices.known.values():
            for key, value in device.values.items():
                if key in self._quantities and self._quantities[key].group == "vital":
                    yield device.name, key, value, device.times[key]


def _person_key(wearer: str) -> str | None:
    return wearer if wearer.startswith(PERSON) else None
