"""Who is underground. A person is out by crossing the portal or by someone's word, never by silence."""

from dataclasses import dataclass, replace

from gateway.monitor.devices import Device, Sample
from gateway.monitor.site import Part, Site

FASTEST = 10.0  # m/s, in a vehicle. A leap to the outside faster than this needs a second reading
LONGEST_LEAP = 60.0  # s; after a longer gap, a tag is allowed no more distance
POSITION_ERROR = 20.0  # m
# After a check-out, a tag with no position may go on showing a pulse this long before its wearer is back in.
CHECK_OUT_HOLDS = 900.0  # s


@dataclass(slots=True)
class Presence:
    inside: bool
    since: float  # when that last changed
    entered: float  # on the gateway's clock
    tag: str | None = None
    area: str | None = None
    position: float | None = None
    zone: int | None = None
    located_at: float | None = None
    by: str | None = None  # who said so, if it was no reading that did
    seen: str | None = None  # "muster_point" or "refuge"
    seems_out: bool = False  # one reading has put them outside, implausibly
    awaits_tag: bool = False  # they are underground, but their tag may still be on its shelf

    def move_to(self, area: str | None) -> None:
        """Somewhere in it: metres along one heading mean nothing in another."""
        self.area, self.position, self.zone, self.located_at = area, None, None, None


class Presences(Part):
    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.known = site.journal.shelf("presence", Presence)
        self._portal = float(site.settings.shift.portal)

    def start(self) -> None:
        for presence in self.known.values():  # the length of a zone may have changed
            if presence.position is not None:
                presence.zone = self._site.devices.zone_at(presence.position)

    def forget(self, wearer: str) -> None:
        self.known.remove(wearer)

    def underground(self) -> dict[str, Presence]:
        return {wearer: presence for wearer, presence in self.known.items() if presence.inside}

    def placed(self, device: Device) -> Device:
        """A copy of a tag at the place where its wearer is believed to be, or a node as it is."""
        presence = self.known.get(device.wearer)
        if presence is None:
            return device
        return replace(device, area=presence.area, position=presence.position, zone=presence.zone)

    def follow(self, sample: Sample) -> Presence:
        reading, position = sample.reading, sample.values.get("position")
        presence = self.known.get(sample.wearer)
        if presence is None:
            # With no position, a tag is taken to be underground.
            inside = position is None or position >= self._portal
            presence = self.turn(sample.wearer, inside, reading.time, tag=reading.device)
        # What a person has said outranks the readings from before they said it.
        if not (presence.by and reading.time < presence.since <= reading.arrived):
            if position is None:
                self._follow_without_position(sample, presence)
            elif (position >= self._portal) == presence.inside or self._cross(sample, presence, position):
                self._locate(sample, presence, position)
        sample.device.is_out = not presence.inside
        if sample.is_saved:
            self.known.touch(sample.wearer)
        return presence

    def turn(
        self, wearer: str, inside: bool, time: float, by: str | None = None, tag: str | None = None
    ) -> Presence:
        site = self._site
        presence = self.known.get(wearer) or Presence(False, time, site.now.clock, tag)
        if by and inside and not presence.inside:
            presence.move_to(None)
            presence.awaits_tag = True
        if inside != presence.inside or not inside:
            presence.since, presence.entered = time, site.now.clock
        presence.inside, presence.by, presence.seen = inside, by, None
        if device := site.devices.known.get(presence.tag or ""):
            device.is_out = not inside
            site.devices.known.touch(device.name)
        site.journal.note(
            "crossing", time, {"wearer": wearer, "tag": presence.tag, "inside": inside, "by": by}
        )
        return self.known.put(wearer, presence)

    def _follow_without_position(self, sample: Sample, presence: Presence) -> None:
        """For a tag that has never given a position, being worn is the only sign of being at work."""
        if sample.is_outdated:
            return
        reading, values = sample.reading, sample.values
        if reading.position is None and sample.worn and ("heart_rate" in values or "body_temp" in values):
            presence.awaits_tag = False
            is_held = presence.by and abs(reading.time - presence.since) <= CHECK_OUT_HOLDS
            if not presence.inside and not is_held:
                self.turn(sample.wearer, True, reading.time).move_to(reading.area)
        if reading.area and reading.area != presence.area and not presence.awaits_tag:
            presence.move_to(reading.area)
            self.known.touch(sample.wearer)

    def _cross(self, sample: Sample, presence: Presence, position: float) -> bool:
        """Says whether the crossing is believed."""
        if is_believed := self._believes_crossing(sample, presence, position):
            self.turn(sample.wearer, not presence.inside, sample.reading.time)
        return is_believed

    @staticmethod
    def _believes_crossing(sample: Sample, presence: Presence, position: float) -> bool:
        """A tag that is off its wearer neither takes them out nor undoes their check-out."""
        is_worn = sample.worn and sample.device.worn
        if not presence.inside:
            return is_worn or not presence.by
        if not is_worn or presence.awaits_tag:
            return False
        if presence.seems_out or presence.position is None or presence.located_at is None:
            return True
        elapsed = min(abs(sample.reading.time - presence.located_at), LONGEST_LEAP)
        presence.seems_out = presence.position - position > FASTEST * elapsed + POSITION_ERROR
        return not presence.seems_out

    def _locate(self, sample: Sample, presence: Presence, position: float) -> None:
        reading = sample.reading
        is_in_refuge = presence.seen == "refuge"
        if is_in_refuge and presence.position is not None:
            if abs(position - presence.position) <= POSITION_ERROR:
                position = presence.position  # or they could stroll away in small steps
            else:
                presence.seen = None
        if is_in_refuge or presence.awaits_tag or presence.area != reading.area:
            self.known.touch(sample.wearer)
        presence.area, presence.position, presence.zone = reading.area, position, reading.zone
        presence.located_at, presence.seems_out, presence.awaits_tag = reading.time, False, False
