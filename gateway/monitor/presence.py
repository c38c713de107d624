"""Who is underground. A person is out by crossing the portal or by someone's word, never by silence."""

from dataclasses import dataclass, replace
from typing import Final

from gateway.model.names import may_be_same_area
from gateway.monitor.devices import BODY_KEYS, Device, Place, Sample
from gateway.monitor.layout import POSITION_ERROR, STALE_POSITION
from gateway.monitor.site import Part, Site

# After a check-out, a tag with no position may go on showing a pulse this long before its wearer is back in.
CHECK_OUT_HOLDS: Final = 900.0  # s
SAME_WEARER: Final = 100.0  # m between the last positions of two tags that one person may be wearing
SAME_CROSSING: Final = 60.0  # s by which a second tag on one person may lag behind the first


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
    awaits_tag: bool = False  # they are underground, but their tag may still be at the portal
    doubt: tuple[Place, ...] = ()  # while their place is unconfirmed, where else they may be
    seen_at: float = 0.0  # on the gateway's clock
    seen_in: list[str] | None = None  # the alerts that they were seen in
    seen_in_drill: bool = False

    @property
    def is_accounted_for(self) -> bool:
        """Whether someone's word stands in for their tag's. One given for a drill must hide no alarm."""
        return self.seen is not None and not self.seen_in_drill

    def is_at_work(self, wearer: str) -> bool:
        """An unassigned tag with no position may be lying on a desk."""
        return self.inside and (self.position is not None or wearer != self.tag)

    def move_to(self, area: str | None) -> None:
        """Somewhere in it: metres along one heading mean nothing in another."""
        self.area, self.position, self.zone, self.located_at, self.doubt = area, None, None, None, ()


class Presences(Part):
    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.known = site.journal.saved("presence", Presence)
        self._layout = site.layout

    def start(self) -> None:
        """The length of a zone, the site's areas or a device's kind may have changed."""
        layout = self._layout
        for wearer, presence in list(self.known.items()):
            presence.area = presence.area and layout.find(presence.area)
            presence.zone = None if presence.position is None else layout.zone_at(presence.position)
            if (device := self._site.devices.known.get(wearer)) and not device.is_wearable:
                self.known.remove(wearer)
                device.is_out = False

    def forget(self, wearer: str) -> None:
        self.known.remove(wearer)

    def underground(self) -> dict[str, Presence]:
        return {wearer: presence for wearer, presence in self.people().items() if presence.inside}

    def people(self) -> dict[str, Presence]:
        """All but the vehicles."""
        vehicles = self._site.devices.vehicles
        return (
            {key: each for key, each in self.known.items() if key not in vehicles} if vehicles else self.known
        )

    def placed(self, device: Device) -> Device:
        """A copy of a tag at the place where its wearer is believed to be, or a node as it is."""
        presence = self.known.get(device.wearer)
        if presence is None:
            return device
        return replace(device, area=presence.area, position=presence.position, zone=presence.zone)

    def follow(self, sample: Sample) -> Presence:
        position, presence = sample.values.get("position"), self.known.get(sample.wearer)
        if presence is None:
            # With no position, a tag is taken to be underground.
            inside = position is None or self._layout.is_inside(sample.area, position)
            presence = self.turn(sample.wearer, inside, sample.time, tag=sample.name)
        # What a person has said outranks the readings that are known to be from before they said it.
        if not (presence.by and sample.time < presence.since <= sample.arrived) or sample.may_be_current:
            if position is not None:
                self._follow_fix(sample, presence, position)
            elif sample.doubt and sample.doubt.is_leap:
                self._follow_doubtful_fix(sample, presence, sample.doubt.places)
            elif not sample.is_outdated:
                self._follow_without_fix(sample, presence)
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
        presence.seen_in_drill = False
        if device := site.devices.known.get(presence.tag or ""):
            device.is_out, device.kept_by = not inside, None
            site.devices.known.touch(device.name)
            if not inside and presence.position is None:  # so that a later move of the tag shows
                presence.area, presence.position = device.area, device.position
        if wearer not in site.devices.vehicles:
            crossing = {"wearer": wearer, "tag": presence.tag, "inside": inside, "by": by}
            site.journal.note("crossing", time, crossing)
        return self.known.put(wearer, presence)

    def _follow_fix(self, sample: Sample, presence: Presence, position: float) -> None:
        doubt = sample.doubt
        is_inside = self._layout.is_inside(sample.area, position)
        if doubt and doubt.is_leap and doubt.held != position:
            if is_inside:
                self._follow_doubtful_fix(sample, presence, doubt.places)
            self._note_doubt(sample, presence, doubt.places)
            return
        if is_inside != presence.inside:
            if self._enters(sample, presence, position) if is_inside else self._leaves(sample, presence):
                self.turn(sample.wearer, is_inside, max(sample.time, min(presence.since, sample.arrived)))
            elif not (sample.device.kept_by or (is_inside and presence.position is None)):
                return
        self._locate(sample, presence, position)
        if not is_inside and sample.device.kept_by and not self._is_with(sample.device.kept_by, sample):
            sample.device.kept_by = None
            self._site.devices.known.touch(sample.name)

    def _enters(self, sample: Sample, presence: Presence, position: float) -> bool:
        """A check-out is undone by a tag that is worn, and by any tag that moves."""
        has_moved = presence.position is not None and (
            not self._layout.is_inside(presence.area, presence.position)
            or abs(position - presence.position) > POSITION_ERROR
            or not may_be_same_area(sample.area, presence.area)
        )
        if keeper := sample.device.kept_by:
            return self._has_outstayed(keeper, sample) and (has_moved or self._shows_life(sample))
        # Under a shared name, it may be the other tag that was taken off.
        was_worn = sample.device.worn or not self._site.devices.is_single(sample.device)
        is_worn = sample.worn and (was_worn or "heart_rate" in sample.values)
        return has_moved or is_worn or not presence.by

    @staticmethod
    def _leaves(sample: Sample, presence: Presence) -> bool:
        """A tag that is off its wearer does not take them out."""
        is_doubted = sample.lacks_pulse or presence.awaits_tag or (sample.doubt and sample.doubt.is_leap)
        return sample.worn and sample.device.worn and not is_doubted

    def _has_outstayed(self, keeper: str, sample: Sample) -> bool:
        """Whether its last wearer has left. Until then a tag given up underground is not listed."""
        presence = self.known.get(keeper)
        if presence is None:
            return True
        return not presence.inside and (
            presence.by is not None or sample.time - presence.since > SAME_CROSSING
        )

    def _is_with(self, keeper: str, sample: Sample) -> bool:
        """Whether a tag that was given up is still on someone who has only just stepped outside."""
        presence = self.known.get(keeper)
        if presence is None or presence.position is None or self._has_outstayed(keeper, sample):
            return False
        return abs(presence.position - (sample.position or 0.0)) <= SAME_WEARER and self._shows_life(sample)

    def _shows_life(self, sample: Sample) -> bool:
        values, still = sample.values, self._site.settings.shift.still_motion
        return "heart_rate" in values or values.get("motion", 0) >= still or BODY_KEYS.isdisjoint(values)

    def _follow_doubtful_fix(self, sample: Sample, presence: Presence, places: tuple[Place, ...]) -> None:
        """It is from inside, and may be true."""
        if not presence.inside and not sample.device.kept_by:
            self.turn(sample.wearer, True, sample.arrived).move_to(sample.area)
        self._note_doubt(sample, presence, places)

    def _follow_without_fix(self, sample: Sample, presence: Presence) -> None:
        """For a tag that gives no position, being worn is the only sign of being at work."""
        values, device = sample.values, sample.device
        if sample.position is None:
            is_at_work = sample.worn and ("heart_rate" in values or "body_temp" in values)
        else:
            heard_for = 0 if abs(sample.gap) > STALE_POSITION else sample.time - device.resumed_at
            is_at_work = "heart_rate" in values and min(sample.fix_age, heard_for) > STALE_POSITION
        if is_at_work and not device.kept_by:
            presence.awaits_tag = False
            is_held = presence.by and abs(sample.time - presence.since) <= CHECK_OUT_HOLDS
            if not presence.inside and not is_held:
                self.turn(sample.wearer, True, sample.time).move_to(None if sample.fix_age else sample.area)
        is_elsewhere = sample.area != presence.area and (sample.area or (sample.doubt and sample.doubt.fault))
        if is_elsewhere and not presence.awaits_tag and not (sample.fix_age and presence.position is None):
            presence.move_to(sample.area)
            presence.seen = None if presence.inside else presence.seen
            self.known.touch(sample.wearer)

    def _note_doubt(self, sample: Sample, presence: Presence, places: tuple[Place, ...]) -> None:
        if presence.doubt != places:
            presence.doubt = places
            self.known.touch(sample.wearer)

    def _locate(self, sample: Sample, presence: Presence, position: float) -> None:
        is_in_refuge = presence.seen == "refuge"
        if is_in_refuge and presence.position is not None:
            way = self._layout.distance(presence.area, presence.position, sample.area, position)
            if way > POSITION_ERROR:
                presence.seen = None
            elif may_be_same_area(presence.area, sample.area):
                position = presence.position  # or they could stroll away in small steps
        if is_in_refuge or presence.awaits_tag or presence.area != sample.area:
            self.known.touch(sample.wearer)
        if sample.doubt or presence.doubt:
            self._note_doubt(sample, presence, sample.doubt.places if sample.doubt else ())
        presence.area, presence.position, presence.zone = sample.area, position, sample.zone
        presence.located_at, presence.awaits_tag = sample.time, False
