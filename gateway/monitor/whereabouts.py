"""Where a person may be by now, given how old and how sure their last position is."""

from math import inf

from gateway.monitor.devices import NEVER, Device
from gateway.monitor.last_heard import LastHeard
from gateway.monitor.layout import STALE_POSITION, reach_after
from gateway.monitor.presence import Presence
from gateway.monitor.scope import Scope
from gateway.monitor.site import Part, Site

STAYS_OUTSIDE_FOR = 600.0  # s after its last sign of life, for which a tag's wearer may be where it was


class Whereabouts(Part):
    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self._last_heard = site.part(LastHeard)

    def is_in(self, scope: Scope, presence: Presence) -> bool:
        """By their last known place alone."""
        if not presence.inside:
            return self._is_outdoors_in(scope, presence)
        return self._site.layout.may_reach(scope, presence.area, presence.position)

    def may_have_reached(self, scope: Scope, presence: Presence) -> bool:
        """Whether they are in it, or could have got there since they were last located."""
        if not presence.inside or self._is_parked(presence):
            return self.is_in(scope, presence)
        reach, places = self._reach(presence), ((presence.area, presence.position), *presence.doubt)
        return any(self._site.layout.may_reach(scope, area, position, reach) for area, position in places)

    def report_due(self, presence: Presence) -> float:
        tag = self._tag_of(presence)
        return self._last_heard.report_due(tag) if tag else 0.0

    def may_be_in(self, scope: Scope, presence: Presence) -> bool:
        """For counting heads. Someone whose tag is not tracking them may be anywhere in their area.

        If they have never been located in it, they may also be on their way in or out.
        """
        if not presence.inside or self._is_parked(presence):
            return self.is_in(scope, presence)
        layout = self._site.layout
        areas = layout.way_in(presence.area) if presence.position is None else [presence.area]
        is_lost = any(layout.shares_area(scope, area) for area in areas) and not self._is_tracked(presence)
        return is_lost or self.may_have_reached(scope, presence)

    def tag_says_otherwise(self, scope: Scope, presence: Presence) -> bool:
        """Whether the tag of someone who counts as out is being carried in the scope, or may be."""
        tag = self._tag_of(presence)
        if tag is None or tag.position is None or not self._last_heard.is_being_heard(tag):
            return False
        now, is_by_word = self._site.now.time, presence.by is not None and not tag.kept_by
        if reach_after(abs(now - self._maybe_carried_at(tag))):
            return False
        reach = reach_after(abs(now - tag.times.get("position", now)) - self._last_heard.interval(tag))
        if reach and is_by_word:
            return False
        layout, at = self._site.layout, tag.leap or tag
        if not (tag.leap or layout.is_inside(tag.area, tag.position)):
            return "heart_rate" in tag.values and layout.may_enter(scope, reach)
        return any(layout.may_reach(scope, each.area, each.position, reach) for each in (tag, at))

    def is_confirmed(self, presence: Presence) -> bool:
        """Whether their tag's position is theirs: it has not leapt, and it is on them."""
        tag = self._tag_of(presence)
        is_off = tag is not None and (not tag.worn or reach_after(tag.time - self._carried_at(tag)) > 0)
        return not (presence.doubt or is_off)

    def _is_outdoors_in(self, scope: Scope, presence: Presence) -> bool:
        """A tag that falls silent outside may have been switched off, or be out of range close by."""
        tag, layout = self._tag_of(presence) if scope.also else None, self._site.layout
        if tag is None or tag.position is None or layout.is_inside(tag.area, tag.position):
            return False
        is_vouched_for = (
            presence.by is not None
            and not self._last_heard.is_being_heard(tag)
            and tag.time <= presence.since
        )
        is_carried = tag.worn and abs(self._site.now.time - self._maybe_carried_at(tag)) <= STAYS_OUTSIDE_FOR
        is_there = (is_carried or tag.name in self._site.devices.vehicles) and not is_vouched_for
        return is_there and layout.holds_outdoors(scope, tag.area, tag.position)

    def _is_parked(self, presence: Presence) -> bool:
        """A vehicle's tag stops with its engine."""
        tag = self._tag_of(presence) if presence.tag in self._site.devices.vehicles else None
        return tag is not None and not self._last_heard.is_being_heard(tag)

    def _reach(self, presence: Presence) -> float:
        now, tag = self._site.now.time, self._tag_of(presence)
        if tag is None or presence.awaits_tag:
            # Someone who was checked into an area is taken to stay in it.
            return 0.0 if presence.located_at is None else reach_after(abs(now - presence.located_at))
        if not tag.worn:
            return inf
        carried_at = self._carried_at(tag)
        if presence.located_at is None:  # it tells only its area, with each report
            return reach_after(abs(now - min(tag.time, carried_at)) - self._last_heard.interval(tag))
        return reach_after(abs(now - min(presence.located_at, carried_at)), self._last_heard.report_due(tag))

    def _carried_at(self, tag: Device) -> float:
        """When it last felt a pulse or a movement. One that senses neither is taken to be carried."""
        values, still = tag.values, self._site.settings.shift.still_motion
        if "heart_rate" not in tag.times:
            return tag.time
        moved_at = tag.times["motion"] if values.get("motion", -inf) >= still else NEVER
        return max(tag.times["heart_rate"], moved_at)

    def _maybe_carried_at(self, tag: Device) -> float:
        """A sensor that has never found a pulse may be at fault, so it does not show that nobody is there."""
        return self._carried_at(tag) if "heart_rate" in tag.values else tag.time

    def _is_tracked(self, presence: Presence) -> bool:
        tag = self._tag_of(presence)
        if tag is None or tag.is_silent or not tag.worn or presence.awaits_tag or presence.located_at is None:
            return False
        longest = max(STALE_POSITION, self._last_heard.report_due(tag))
        return (
            self._last_heard.is_being_heard(tag) and abs(self._site.now.time - presence.located_at) <= longest
        )

    def _tag_of(self, presence: Presence) -> Device | None:
        return self._site.devices.known.get(presence.tag or "")
