"""Offers each device what it lacks, a few at a time, and answers its requests for the pieces."""

from dataclasses import dataclass
from math import inf
from typing import Self

from gateway.model.readings import Tick
from gateway.model.updates import Fetch, Refusal, Running, Sendable, Target
from gateway.monitor.operations.updates.fleet import Fleet, Installed
from gateway.monitor.operations.updates.hindrances import hindrance_to_code, is_in_reach
from gateway.monitor.site import Review, Site

MOST_AT_ONCE = {"settings": 8, "code": 4}
MOST_PIECES = 50  # to one device between two reviews
OFFER_EVERY = 5.0  # s, while nothing is fetched
STALLED_AFTER = 20.0  # s with no progress, after which another device has its turn
REST, REST_AFTER_REFUSAL = 30.0, 600.0  # s
FIX_FOR_INSTALL = 5.0  # s, the age of the position on which a tag is told to restart
PASSING = ("stale", "busy")  # refusals that only ask for a repeat


@dataclass(slots=True)
class Transfer:
    what: str
    package: Sendable
    moved_at: float  # when it began or last got further
    spoke_at: float = -inf  # the last offer or piece
    reached: int = 0  # bytes
    pieces: int = 0  # since the last review
    held: Fetch | None = None  # one that came too soon


class Transfers(Review):
    every = 1.0

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.running: dict[str, Transfer] = {}
        self._fleet = site.part(Fleet)
        self._rests_until: dict[tuple[str, str], float] = {}  # by device and package

    def take_over(self, old: Self) -> None:
        self._rests_until = old._rests_until

    def take(self, message: Running | Fetch) -> None:
        if isinstance(message, Fetch):
            self._answer(message)
            return
        installed = self._fleet.take(message)
        if message.refused and message.refused.why not in PASSING:
            self._note_refusal(message.device, installed, message.refused)

    def review(self, now: Tick) -> None:
        self._rests_until = {key: end for key, end in self._rests_until.items() if end > now.clock}
        for name, transfer in list(self.running.items()):
            if self._due(name) != (transfer.what, transfer.package):
                del self.running[name]
            elif now.clock - transfer.moved_at > STALLED_AFTER:
                self._rest(name)
        for name, installed in self._fleet.known.items():
            if installed.request:
                self._follow_request(name, installed)
        self._begin_more()
        for name, transfer in self.running.items():
            self._go_on(name, transfer)

    def _due(self, name: str) -> tuple[str, Sendable] | None:
        """Settings come first, unless it has refused them."""
        fleet = self._fleet
        target, report = fleet.target(name), fleet.report(name)
        if not (target and report) or report.trial or not is_in_reach(self._site, report):
            return None
        if report.settings != target.settings.id and (name, target.settings.id) not in self._rests_until:
            return "settings", target.settings
        request, code = fleet.known[name].request, fleet.code
        if not (request and code and request.code == code.id) or code.id in (report.code, report.ready):
            return None
        is_held = (name, code.id) in self._rests_until or hindrance_to_code(self._site, report)
        return None if is_held else ("code", code)

    def _begin_more(self) -> None:
        room = MOST_AT_ONCE.copy()
        for transfer in self.running.values():
            room[transfer.what] -= 1
        targets = [(name, target) for name, target in (self._fleet.targets or {}).items() if target]
        for name, _ in sorted(targets, key=lambda each: each[1].is_tag):  # sirens first
            if name not in self.running and (due := self._due(name)) and room[due[0]]:
                room[due[0]] -= 1
                self.running[name] = Transfer(*due, self._site.now.clock)

    def _go_on(self, name: str, transfer: Transfer) -> None:
        held, transfer.held, transfer.pieces = transfer.held, None, 0
        target, report = self._fleet.target(name), self._fleet.report(name)
        if held:
            self._answer(held)
        elif target and report and self._site.now.clock - transfer.spoke_at >= OFFER_EVERY:
            self._offer(transfer, target, report)

    def _offer(self, transfer: Transfer, target: Target, report: Running) -> None:
        name, request = report.device, self._fleet.known[report.device].request
        if transfer.what == "settings" and not target.is_tag:
            self._site.devices.placings.note_sent(name)
        number = request.number if request and transfer.what == "code" else 0
        transfer.spoke_at = self._site.now.clock
        self._site.journal.send(name, target.offer(transfer.package, report.challenge, number))

    def _answer(self, fetch: Fetch) -> None:
        transfer, clock = self.running.get(fetch.device), self._site.now.clock
        if not transfer or fetch.id != transfer.package.id or fetch.start >= len(transfer.package.data):
            return
        if self._due(fetch.device) != (transfer.what, transfer.package):
            return
        if transfer.pieces >= MOST_PIECES:
            transfer.held = fetch
            return
        if fetch.start > transfer.reached:
            transfer.reached, transfer.moved_at = fetch.start, clock
        transfer.pieces, transfer.spoke_at = transfer.pieces + 1, clock
        self._site.journal.send(fetch.device, transfer.package.piece(fetch.start))

    def _follow_request(self, name: str, installed: Installed) -> None:
        site, code, report, request = (
            self._site,
            self._fleet.code,
            self._fleet.report(name),
            installed.request,
        )
        if not (request and code and report):
            return
        if request.code != code.id or (report.code == code.id and not report.trial):
            installed.request = None
            self._fleet.known.touch(name)
        elif report.ready == code.id and not hindrance_to_code(site, report):
            is_just_seen = abs(site.now.time - site.devices.known[name].times["position"]) <= FIX_FOR_INSTALL
            if is_just_seen and (name, "install") not in self._rests_until:
                self._rests_until[name, "install"] = site.now.clock + OFFER_EVERY
                site.journal.send(name, {"type": "install", "id": code.id})

    def _note_refusal(self, name: str, installed: Installed, refusal: Refusal) -> None:
        transfer, request = self.running.get(name), installed.request
        is_offered = transfer is not None and transfer.package.id == refusal.id
        if request and request.code == refusal.id:
            # A device repeats its last refusal, which may be of an earlier request.
            if not (refusal.asked == request.number if refusal.asked else is_offered):
                return
            installed.request = None
        installed.note_refusal(refusal.id, refusal.why)
        if is_offered:
            self._rest(name)

    def _rest(self, name: str) -> None:
        transfer = self.running.pop(name)
        is_refused = transfer.package.id in self._fleet.known[name].refused
        if transfer.what == "settings" or not is_refused:  # refused code waits for a new request
            rest = REST_AFTER_REFUSAL if is_refused else REST
            self._rests_until[name, transfer.package.id] = self._site.now.clock + rest
