"""One operator offers the control room with a note, and the next signs for the sheet that they were shown."""

from dataclasses import dataclass
from hashlib import blake2b
from typing import Literal, Self

from pydantic import BaseModel, Field, TypeAdapter

from gateway.config.named_shifts import nearest_shift
from gateway.model.commands import Note, Refused
from gateway.model.names import folded
from gateway.model.readings import Name
from gateway.model.steps import Steps, at_once, json_in_steps
from gateway.model.times import iso
from gateway.model.wording import Words, text
from gateway.monitor.command import Command
from gateway.monitor.operations.handover_sheet import HandoverLine, handover_lines
from gateway.monitor.site import Part, Site

HANDOVERS = "handovers"  # the shelf that has the latest, under LATEST
LATEST = "latest"
SHEETS_KEPT = 100
CHANGES_NAMED = 5


class Handover(BaseModel):
    """Once it is signed, a line of the journal."""

    shift: str | None = Field(description="The named one that it is for.")
    offered: str
    offered_by: str
    note: str | None
    signed: str | None = None
    signed_by: str | None = None
    reply: str | None = Field(default=None, description="The note of whoever signed.")
    lines: list[HandoverLine] = Field(default=[], description="What they signed for.")


class HandoverSheet(BaseModel):
    time: str
    code: str = Field(description="Give it as `sheet`, to sign for these lines and this note.")
    latest: Handover | None = Field(description="It waits for a signature, unless it is `signed`.")
    lines: list[HandoverLine]


class OfferHandover(Command):
    """A second one replaces the note."""

    do: Literal["offer_handover"] = "offer_handover"
    note: Note | None = None

    def carry_out(self, site: Site) -> None:
        site.part(Handovers).offer(self)


class SignHandover(Command):
    """It acknowledges no alarm."""

    do: Literal["sign_handover"] = "sign_handover"
    sheet: Name = Field(description="the `code` of the sheet that was read")
    note: Note | None = None

    def carry_out(self, site: Site) -> None:
        site.part(Handovers).sign(self)


@dataclass(frozen=True, slots=True)
class Shown:
    offer: Handover | None
    json: bytes  # as objects, a large site's sheets would take hundreds of MB, and stall the collector

    @property
    def lines(self) -> list[HandoverLine]:
        return TypeAdapter(list[HandoverLine]).validate_json(self.json)


class Handovers(Part):
    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self._saved = site.journal.saved(HANDOVERS, Handover)
        self._shown: dict[str, Shown] = {}  # by code, the oldest first

    def take_over(self, old: Self) -> None:
        self._shown = old._shown

    def show(self) -> Steps[HandoverSheet]:
        """Remembers the sheet, so that a signature can be held against it."""
        time, lines = iso(self._site.now.time), (yield from handover_lines(self._site))
        json = yield from json_in_steps(lines)
        yield
        latest = self._saved.get(LATEST)
        marks = [latest.model_dump_json() if latest else "", *sorted(line.mark for line in lines)]
        code = blake2b("\n".join(marks).encode(), digest_size=4).hexdigest()
        self._shown.pop(code, None)
        self._shown[code] = Shown(latest, json)
        if len(self._shown) > SHEETS_KEPT:
            del self._shown[next(iter(self._shown))]
        return HandoverSheet(time=time, code=code, latest=latest, lines=lines)

    def offer(self, command: OfferHandover) -> None:
        waiting, time = self._waiting(), self._site.now.time
        if waiting and folded(waiting.offered_by) != folded(command.by):
            self._site.journal.note("handover", time, waiting)  # the report shows that nobody signed
        shift = nearest_shift(self._site.settings.shifts, time)
        name = shift.name if shift else None
        self._saved.put(
            LATEST, Handover(shift=name, offered=iso(time), offered_by=command.by, note=command.note)
        )

    def sign(self, command: SignHandover) -> None:
        if (offer := self._waiting()) is None:
            raise Refused(text("handover.refused.none"))
        if folded(offer.offered_by) == folded(command.by):
            raise Refused(text("handover.refused.own", name=command.by))
        lines = at_once(handover_lines(self._site))
        shown = self._shown.get(command.sheet.lower())
        if shown is None:
            raise Refused(text("handover.refused.unknown", code=command.sheet))
        if changes := self._changes(shown, offer, lines):
            raise Refused(
                text("handover.refused.changed", count=len(changes), changes=changes[:CHANGES_NAMED])
            )
        time = self._site.now.time
        signed = offer.model_copy(
            update={"signed": iso(time), "signed_by": command.by, "reply": command.note}
        )
        self._saved.put(LATEST, signed)
        self._site.journal.note("handover", time, signed.model_copy(update={"lines": shown.lines}))

    def _waiting(self) -> Handover | None:
        latest = self._saved.get(LATEST)
        return latest if latest and not latest.signed else None

    @staticmethod
    def _changes(shown: Shown, offer: Handover, lines: list[HandoverLine]) -> list[Words]:
        """Lines that have ended, and people who come and go at a change of shift, do not stop a signature."""
        marks = {line.mark for line in shown.lines}
        grave = (line for line in lines if line.topic != "underground" or line.severity)
        note: list[Words] = [] if shown.offer == offer else [text("handover.note_of", name=offer.offered_by)]
        return note + [line.wording for line in grave if line.mark not in marks]
