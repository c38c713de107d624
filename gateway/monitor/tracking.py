"""Hands each reading to the parts that keep track of people and devices, in the order that they need."""

from gateway.monitor.devices import Sample
from gateway.monitor.last_heard import LastHeard
from gateway.monitor.operations.blasts import Blasts
from gateway.monitor.operations.orders import Orders
from gateway.monitor.presence import Presences
from gateway.monitor.rules.silence import Silence
from gateway.monitor.rules.stillness import Stillness
from gateway.monitor.site import Site


class Tracking:
    def __init__(self, site: Site) -> None:
        self._presences, self._last_heard = site.part(Presences), site.part(LastHeard)
        self._silence, self._stillness = site.part(Silence), site.part(Stillness)
        self._orders, self._blasts = site.part(Orders), site.part(Blasts)
        self._cycles = self._blasts.cycles

    def follow(self, sample: Sample) -> None:
        device = sample.device
        if sample.in_blast:
            sample.is_harmless = self._blasts.is_empty(sample)
        if sample.live:
            self._last_heard.hear(sample)
            if device.is_silent:
                self._silence.end(device, sample.arrived)  # a backlog is older than the silence
        if sample.received or sample.answered:
            self._orders.note_receipt(sample)
        if sample.is_wearable and sample.wearer == device.wearer:
            presence = self._presences.follow(sample)
            self._stillness.judge(sample, presence)
            if self._cycles:
                self._blasts.watch(sample, device.name, presence)
