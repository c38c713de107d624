"""The places that the gateway is given for fixed devices. They outrank what a device says of itself."""

from dataclasses import dataclass, field

from gateway.config.settings import Settings
from gateway.model.quantities import keys_of_the_air, switches
from gateway.model.readings import OWN_POSITION, Reading
from gateway.model.wording import text
from gateway.monitor.belief.place import NODE_LEAP, UNCONFIRMED, Locator, count_leap
from gateway.monitor.devices import SAME_PLACE, Device, Doubt, Place, Sample
from gateway.monitor.journal import Journal
from gateway.monitor.layout import Layout

COLLECTION = "placings"
AGREES_WITHIN = 2.0  # m
MOST_KEPT = 200  # places of one device; the journal has every move
DISPUTE_STANDS = 600.0  # s, since two devices of one name take turns
DISPUTED = text("doubt.disputed")


@dataclass(frozen=True, slots=True)
class Placing:
    area: str | None
    position: float | None
    time: float | None  # None for where it was before it was first given a place
    by: str | None = None  # None for the settings


@dataclass(slots=True)
class PlaceHistory:
    placings: list[Placing] = field(default_factory=list)
    listed: Place | None = None  # under [devices], when the settings were last read
    says: Place | None = None  # in its newest reading
    built_in: Place | None = None  # what it said when it was given its place, which is known to be wrong
    disputed: tuple[Place, float] | None = None  # the last third place that it named, and when
    sent: list[Place] = field(default_factory=list)  # over the air, and not yet reported back

    @property
    def moved_to(self) -> Place | None:
        """Its place, if a person's command gave it."""
        last = self.placings[-1]
        return (last.area, last.position) if last.by else None


class Placings:
    def __init__(self, settings: Settings, journal: Journal, layout: Layout, locator: Locator) -> None:
        self.known = journal.saved(COLLECTION, PlaceHistory)
        self.moved: set[str] = set()  # devices that may have an alarm at a place that they have left
        self._layout, self._locator = layout, locator
        quantities = settings.all_quantities
        self._air_keys = keys_of_the_air(quantities).difference(switches(quantities))

    def follow_settings(self, device: Device, listed: Place | None, time: float) -> None:
        """An entry under [devices] is a move when it changes, so the newer of it and a command stands."""
        history = self.known.get(device.name)
        if listed == (history.listed if history else None):
            return
        if listed:
            is_first = history is None
            history = self.put(device, Placing(*listed, time))
            if is_first and history.says:  # nothing shows which of the two is out of date
                history.built_in, history.disputed = listed, (history.says, time)
                device.is_disputed = self._differ(history.says, listed, SAME_PLACE)
        elif history and history.placings[-1].by is None:
            device.is_put = device.is_disputed = False
            if not device.is_wearable:  # its place is still its own
                self.moved.add(device.name)
        assert history
        history.listed = listed
        self.known.touch(device.name)

    def put(self, device: Device, placing: Placing) -> PlaceHistory:
        history = self.known.put(device.name, self.known.get(device.name) or PlaceHistory())
        before, after = (device.area, device.position), (placing.area, placing.position)
        if not device.is_put:
            history.says = before if "position" in device.values else None
        if device.position is not None and self._differ(before, after, AGREES_WITHIN):
            device.failed.update(self._air_keys & device.values.keys())  # they are of the old place
            if not device.is_put:
                history.placings.append(Placing(*before, None))
        history.placings = [*history.placings[1 - MOST_KEPT :], placing]
        history.built_in = history.says
        device.is_put, device.is_disputed, device.walk, device.leap = True, False, None, None
        if placing.area:
            device.area, device.unknown_area = placing.area, None
        device.position = placing.position
        if "position" in device.values and placing.position is not None:
            device.values["position"] = placing.position
        self._locator.review(device)
        self.moved.add(device.name)
        return history

    def note_sent(self, name: str) -> None:
        """A node that is moved twice may take up the first place after the second move."""
        if history := self.known.get(name):
            place = history.placings[-1].area, history.placings[-1].position
            if place not in history.sent:
                history.sent = [*history.sent[1 - MOST_KEPT :], place]
                self.known.touch(name)

    def disagreement(self, device: Device) -> Place | None:
        """Where the device says that it is, if it has been given another place."""
        if not device.is_put:
            return None
        history = self.known[device.name]
        says = history.disputed[0] if device.is_disputed and history.disputed else history.says
        return says if says and self._differ(says, (device.area, device.position), AGREES_WITHIN) else None

    def locate(self, device: Device, reading: Reading, sample: Sample) -> None:
        """Set the sample's place, which is where the device was when the reading was taken."""
        history = self.known[device.name]
        present, then = history.placings[-1], _placing_at(history, sample)
        said = reading.area and (self._layout.find(reading.area) or reading.area), sample.given("position")
        is_disputed = self._note_claim(device, history, said, sample)
        self._locator.keep_at(device, present.area or reading.area, present.position, sample)
        if then is not present:
            here = sample.area, sample.position
            there = self._layout.find(then.area) if then.area else sample.area, then.position
            if sample.may_be_current:
                sample.doubt = sample.doubt or Doubt(UNCONFIRMED, (here, there))
            else:
                self._set_place(sample, there)
                self.moved.add(device.name)
        elif is_disputed:
            claimed = self._layout.find(said[0]) if said[0] else sample.area, said[1]
            sample.doubt = sample.doubt or Doubt(DISPUTED, ((sample.area, sample.position), claimed))
            if device.leaps[1:]:  # it leaps to and fro, so this is a second device, which nobody has placed
                self._set_place(sample, claimed)
        if said[1] is not None and sample.position is not None and said[1] != sample.position:
            given = {"position": sample.position}
            reading.values = reading.values | given | {OWN_POSITION: reading.values["position"]}
            if "position" in sample.values:
                sample.values = sample.values | given

    def withhold(self, sample: Sample) -> None:
        """Air from before a move says nothing of the new place."""
        history = self.known[sample.name]
        if _placing_at(history, sample) is not history.placings[-1]:
            sample.device.failed.update(self._air_keys & sample.values.keys())

    def _set_place(self, sample: Sample, place: Place) -> None:
        sample.area, sample.position = place
        sample.zone = None if sample.position is None else self._layout.zone_at(sample.position)

    def _note_claim(self, device: Device, history: PlaceHistory, said: Place, sample: Sample) -> bool:
        """Whether it names a third place: it has been carried off, or a second device has its name."""
        if said == (None, None) or (said == history.says and not device.is_disputed):
            return False
        given = history.placings[-1]
        if history.sent and said[1] is not None and not sample.is_outdated:
            self._note_taken_up(device, history, said)
        is_new = self._differ(said, (given.area, given.position), SAME_PLACE) and self._differ(
            said, history.built_in or said, SAME_PLACE
        )
        if sample.is_outdated:
            return is_new and sample.may_be_current
        if said != history.says and (said[1] is not None or not history.says or history.says[1] is None):
            agrees = not self._differ(said, (given.area, given.position), AGREES_WITHIN)
            is_set_up_anew = agrees and history.says == history.built_in
            if history.says and not is_set_up_anew and self._differ(said, history.says, NODE_LEAP):
                count_leap(device, sample.time)
            history.says, history.built_in = said, said if agrees else history.built_in or said
            self.known.touch(device.name)
        if is_new:
            history.disputed, device.is_disputed = (said, sample.arrived), True
            self.known.touch(device.name)
        elif not history.disputed or abs(sample.arrived - history.disputed[1]) > DISPUTE_STANDS:
            device.is_disputed = False
        return is_new

    def _note_taken_up(self, device: Device, history: PlaceHistory, said: Place) -> None:
        """A place that the gateway itself has sent is no sign of a second device."""
        for index, place in enumerate(history.sent):
            if not self._differ(said, place, AGREES_WITHIN):
                history.says = history.built_in = said
                history.sent = history.sent[index + 1 :]
                self.known.touch(device.name)
                return

    def _differ(self, one: Place, other: Place, metres: float) -> bool:
        """What either leaves out is no difference."""
        areas = [self._layout.find(area) or area for area, _ in (one, other) if area]
        if len(set(areas)) > 1:
            return True
        return one[1] is not None and other[1] is not None and abs(one[1] - other[1]) > metres


def _placing_at(history: PlaceHistory, sample: Sample) -> Placing:
    """A move that lies ahead of the gateway's clock, which has stepped back, is past all the same."""
    for placing in reversed(history.placings):
        if placing.time is None or not sample.time < placing.time <= sample.arrived:
            return placing
    return history.placings[0]
