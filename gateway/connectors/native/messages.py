"""Turns the messages of one MQTT connection into the monitor's input."""

import time
from collections.abc import Iterator
from operator import countOf
from typing import Final

from gateway.config.models import Models
from gateway.config.settings import Settings
from gateway.connectors.native.allowance import Allowance
from gateway.connectors.native.inspections import decode_inspection
from gateway.connectors.native.payloads import OverLimit, PayloadError, ReadingDecoder, emergencies_in
from gateway.connectors.native.updates import decode_update
from gateway.model.clocks import Clocks, Link
from gateway.model.errors import cause_of
from gateway.model.readings import LONGEST_NAME, Item, Reading, Tick
from gateway.model.tally import Tally
from gateway.model.topics import Topics
from gateway.model.wording import text
from gateway.mqtt.packets import MqttMessage

SLICE: Final = 128  # readings: a millisecond or two of work, after which an emergency gets its turn
JUST_TAKEN: Final = 10.0  # s; a queued reading with a `ts` this young still shows its device alive
SLICE_BYTES: Final = 100_000  # of payloads in a slice, since they may give no reading at all
MESSAGE_BYTES: Final = 100  # what a message costs beside its payload
MOST_TOPICS: Final = 20_000  # whose devices are remembered


class Intake:
    def __init__(self, settings: Settings, models: Models, clocks: Clocks, tally: Tally, link: Link) -> None:
        self._topics = Topics(settings.site)
        self._clocks = clocks
        self._tally = tally
        self._link = link
        self._past_the_queue = False
        self._devices: dict[str, str] = {}  # by topic. Later look-ups are faster with one string a device
        self._settings: Settings | None = None
        self.follow(settings, models)

    def follow(self, settings: Settings, models: Models) -> None:
        """A reload leaves the connection as it is, so what is known of the broker's queue stands."""
        self._network = models.network
        if settings is not self._settings:
            self._settings = settings
            self._decoder = ReadingDecoder(settings.all_quantities, self._tally.unknown_key)
            is_for_events = self._link is Link.EVENTS
            self._allowance = Allowance.for_events() if is_for_events else Allowance.for_readings(settings)

    def topics(self) -> list[str]:
        if self._link is Link.EVENTS:
            return [self._topics.device("+", "event"), self._topics.probe]
        return [self._topics.device("+", "up"), self._topics.inspection, self._topics.probe]

    def slices(self, messages: list[MqttMessage], size: int = SLICE) -> Iterator[list[Item]]:
        arrived, counts = round(time.time(), 3), self._tally.counts
        probe, inspection = self._topics.probe, self._topics.inspection
        counts["messages"] += len(messages)
        items: list[Item] = []
        work, is_for_events = 0, self._link is Link.EVENTS
        for message in messages:
            try:
                if message.topic == probe:
                    counts["messages"] -= 1
                    if items:  # a tick is as much work as a slice, so it is one of its own
                        yield self._counted(items)
                    items, work = [], 0
                    if tick := self._tick(message.payload):
                        yield [tick]
                elif message.topic == inspection:
                    items.append(decode_inspection(message.payload, arrived, message.retained, self._network))
                elif is_for_events and (update := self._update(message, arrived)):
                    items += [] if message.retained else [update]
                else:
                    items += self._readings(message.topic, message.payload, arrived, message.retained)
            except PayloadError as error:
                self._note_bad(message.topic, error)
            work += len(message.payload) + MESSAGE_BYTES
            while len(items) >= size or work > SLICE_BYTES:
                yield self._counted(items[:size])
                del items[:size]
                work = 0
        yield self._counted(items)

    def _tick(self, probe: bytes) -> Tick | None:
        """Emergencies wait for none that brings no news. The gateway's own tick has only just passed."""
        before = self._clocks.now()
        if not self._clocks.probe_returned(self._link, probe):
            return None
        self._past_the_queue, now = True, self._clocks.now()
        return now if self._link is Link.READINGS or now.listened > before.listened else None

    @staticmethod
    def _update(message: MqttMessage, arrived: float) -> Item | None:
        return decode_update(Topics.device_of(message.topic) or "", message.payload, arrived)

    def _counted(self, items: list[Item]) -> list[Item]:
        self._tally.counts["readings"] += countOf(map(type, items), Reading)
        return items

    def _new_device(self, topic: str) -> str:
        device = Topics.device_of(topic)
        if not device or len(device) > LONGEST_NAME:
            raise PayloadError(f"a device's name must have 1 to {LONGEST_NAME} characters")
        if len(self._devices) >= MOST_TOPICS:
            self._devices.clear()
        self._devices[topic] = device
        return device

    def _readings(self, topic: str, payload: bytes, arrived: float, retained: bool) -> list[Reading]:
        device = self._devices.get(topic) or self._new_device(topic)
        try:
            readings = self._decoder.decode(device, payload, arrived)
        except OverLimit as error:
            self._note_bad(topic, error)
            readings = emergencies_in(payload, device, arrived)
        if readings and readings[0].rescued:
            self._tally.fault("bad_messages", 1, topic, "not JSON, so only a part of it was read")
        if self._past_the_queue:  # what waited in the broker did not come at this pace
            sent, readings = readings, self._allowance.thin(device, readings)
            if sent is not readings and (refused := len(sent) - len(readings)):
                self._tally.refuse(
                    "rate", topic, text("cause.refused.rate", rate=f"{self._allowance.rate:g}"), refused
                )
        for reading in readings:
            if retained or not self._past_the_queue:
                reading.retained = retained
                reading.live = reading.stamped and arrived - reading.time <= JUST_TAKEN
            if reading.faults:
                cause = f"cannot read {', '.join(reading.faults)}"
                self._tally.fault("bad_values", len(reading.faults), topic, cause)
        return readings

    def _note_bad(self, topic: str, error: PayloadError) -> None:
        if isinstance(error, OverLimit):
            self._tally.counts["bad_messages"] += 1
            self._tally.refuse(error.limit, topic, cause_of(error))
        else:
            self._tally.fault("bad_messages", 1, topic, str(error))
