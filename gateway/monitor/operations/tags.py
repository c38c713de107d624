"""Who wears which tag."""

from gateway.model.commands import Refused
from gateway.model.readings import Tick
from gateway.model.wording import Text, text
from gateway.monitor.devices import Device
from gateway.monitor.presence import Presence, Presences
from gateway.monitor.site import Part, Site

FAR_APART = 100.0  # m between a person and a tag that is said to be theirs


class Tags(Part):
    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self._presences = site.part(Presences)
        # A roster may give away a tag that is still underground. By tag: who gets it once it is out.
        self._promised = site.journal.saved("promised_tags", str)

    def tick(self, now: Tick) -> None:
        devices = self._site.devices
        for name, wearer in list(self._promised.items()):
            if wearer not in self._site.roster.people:
                self._promised.remove(name)
            elif not (devices.is_fixed(name) or name in devices.vehicles) and not self.objection(
                name, wearer
            ):
                self.issue(name, wearer)

    def require_tag(self, name: str) -> None:
        if self._site.devices.is_fixed(name):
            raise Refused(text("refused.fixed_sensor", tag=name))
        if name in self._site.devices.vehicles:
            raise Refused(text("refused.vehicle", tag=name))

    def objection(self, name: str, wearer: str | None) -> Text | None:
        """Why giving the tag to this wearer, or to a new visitor, may be a mistake."""
        self.require_tag(name)
        name_of, presence = self._site.roster.name_of, self._presences.known.get(wearer or "")
        if other := self._worn_underground_by(name, wearer):
            return text("question.worn", person=name_of(other), tag=name)
        if not (wearer and presence and presence.inside) or presence.tag == name:
            return None
        shown = self._presences.known.get(name)
        if shown and shown.inside and shown.position is not None and presence.position is not None:
            apart = self._site.layout.distance(presence.area, presence.position, shown.area, shown.position)
            if apart > FAR_APART:
                return text("question.far_tag", tag=name, metres=f"{apart:.0f}", person=name_of(wearer))
        return self.objection_to_taking(presence.tag or "")

    def objection_to_taking(self, name: str) -> Text | None:
        tag = self._site.devices.known.get(name)
        if tag is None or not tag.is_silent or tag.is_out or tag.wearer == name:
            return None
        return text("question.missing", person=self._site.roster.name_of(tag.wearer), tag=name)

    def issue_listed(self, tags: dict[str, str]) -> None:
        """By wearer. Nobody is there to ask, so one that may be a mistake waits until it cannot be."""
        holders = {wearer: self._worn_underground_by(name, wearer) for wearer, name in tags.items()}
        waiting = {wearer for wearer, holder in holders.items() if holder and holder not in tags}
        waiting |= {
            wearer for wearer, name in tags.items() if not holders[wearer] and self.objection(name, wearer)
        }
        while more := {wearer for wearer, holder in holders.items() if holder in waiting} - waiting:
            waiting |= more
        for wearer, name in tags.items():
            if wearer in waiting:
                self._promised.put(name, wearer)
            else:
                self.issue(name, wearer)

    def issue(self, name: str, wearer: str) -> None:
        site, known = self._site, self._presences.known
        for promised in [tag for tag, person in self._promised.items() if tag == name or person == wearer]:
            self._promised.remove(promised)
        tag = site.devices.find_or_add(name)
        if tag.wearer == wearer:
            return
        presence = known.get(wearer) or Presence(False, site.now.time, site.now.clock)
        if presence.tag:
            self.take_back(presence.tag)
        presence.awaits_tag = presence.inside
        if tag.wearer == name:
            presence = self._identify(tag, wearer) or presence
        self.take_back(name)
        known.remove(name)
        tag.kept_by = None
        self._bind(tag, wearer, presence)

    def take_back(self, name: str) -> None:
        """Whoever gives up a tag keeps their place on the muster."""
        site, known, tag = self._site, self._presences.known, self._site.devices.known[name]
        if tag.wearer == name:
            return
        for part in site.parts.values():
            part.hand_over(tag)
        wearer, worn = tag.wearer, known[tag.wearer]
        worn.tag = None
        known.touch(wearer)
        is_underground = (
            worn.inside if tag.position is None else site.layout.is_inside(tag.area, tag.position)
        )
        tag.handed_over, tag.kept_by = (wearer, site.now.time), wearer if is_underground else None
        # A tag that was handed back is not listed until it is heard underground.
        spare = Presence(False, site.now.time, site.now.clock, None, tag.area, tag.position, by="gateway")
        self._bind(tag, name, spare)

    def _worn_underground_by(self, name: str, but: str | None) -> str | None:
        tag = self._site.devices.known.get(name)
        if tag is None or tag.wearer in (name, but):
            return None
        presence = self._presences.known.get(tag.wearer)
        return tag.wearer if presence and presence.inside else None

    def _identify(self, tag: Device, wearer: str) -> Presence | None:
        """The tag had no known wearer, so its record so far is taken to be this person's."""
        if tag.is_out and tag.handed_over:
            return None  # it was handed back, so any backlog is its last wearer's
        for part in self._site.parts.values():
            part.identify(tag.name, wearer)
        tag.handed_over, shown = None, self._presences.known.get(tag.name)
        return shown if shown and shown.inside else None

    def _bind(self, tag: Device, wearer: str, presence: Presence) -> None:
        site = self._site
        presence.tag = tag.name
        self._presences.known.put(wearer, presence)
        tag.wearer, tag.is_wearable, tag.is_out = wearer, True, not presence.inside
        site.devices.known.touch(tag.name)
        assignment = {"tag": tag.name, "wearer": None if wearer == tag.name else wearer}
        site.journal.note("assignment", site.now.time, assignment)
