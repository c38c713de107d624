"""Annulling a false exposure, and taking that back. The readings themselves stay as they are."""

from datetime import datetime
from math import ceil
from typing import ClassVar, Literal

from gateway.model.commands import Note, Question, Refused, Who
from gateway.model.readings import Name
from gateway.model.times import DAY, MINUTE, iso, minute_of
from gateway.model.wording import Text, duration, text
from gateway.monitor.command import Command
from gateway.monitor.operations.people import Personnel
from gateway.monitor.rules.exposure import Exposures
from gateway.monitor.rules.exposure_air import Annulment
from gateway.monitor.rules.exposure_log import ExposureLog
from gateway.monitor.site import Site

LONGEST = 31 * DAY


class AnnulExposure(Command):
    """For a person, or for a faulty head and so for everyone who was booked from it."""

    is_medical: ClassVar[bool] = True

    do: Literal["annul_exposure"] = "annul_exposure"
    quantity: Name
    who: Who | None = None
    device: Name | None = None
    since: datetime  # with no zone, the gateway's
    until: datetime | None = None  # now
    reason: Note
    force: bool = False

    def summary(self, site: Site) -> Text:
        annulment = self._annulment(site)
        return text(
            "exposure.annulled",
            number=annulment.number,
            quantity=site.settings.all_quantities[annulment.quantity].name,
            name=annulment.name,
            since=iso(annulment.since),
            until=iso(annulment.until),
        )

    def carry_out(self, site: Site) -> None:
        _put_in_force(site, self._annulment(site))

    def _annulment(self, site: Site) -> Annulment:
        key, (since, until) = self.quantity.lower(), self._period(site.now.time)
        known = [each.key for each in site.settings.all_quantities.values() if each.is_exposure]
        if key not in known:
            raise Refused(text("exposure.no_quantity", quantity=self.quantity, known=known))
        if bool(self.who) == bool(self.device):
            raise Refused(text("exposure.whose"))
        wearer = site.part(Personnel).find(self.who) if self.who else None
        annulments = site.part(ExposureLog).annulments.values()
        for each in annulments:
            is_alike = (each.quantity, each.device, each.wearer) == (key, self.device, wearer)
            if is_alike and not each.reinstated_by and each.since <= since and until <= each.until:
                raise Refused(text("exposure.annulled_before", number=each.number))
        if not self.force:
            self._question(site, key, until - since)
        number = 1 + max((each.number for each in annulments), default=0)
        name = self.device or site.roster.name_of(wearer or "") or str(wearer)
        return Annulment(
            number, key, since, until, self.device, wearer, name, self.reason, self.by, site.now.time
        )

    def _period(self, now: float) -> tuple[int, int]:
        """Widened to whole minutes. What is yet to be breathed cannot be known to be false."""
        if not all(1970 <= time.year < 9999 for time in (self.since, self.until) if time):
            raise Refused(text("exposure.bad_period"))
        since, until = self.since.timestamp(), self.until.timestamp() if self.until else now
        if not (since < min(until, now) and until <= now + MINUTE):
            raise Refused(text("exposure.bad_period"))
        if until - since > LONGEST:
            raise Refused(text("exposure.too_long", days=round(LONGEST / DAY)))
        return minute_of(since), ceil(min(until, now) / MINUTE) * MINUTE

    def _question(self, site: Site, key: str, length: float) -> None:
        device = site.devices.known.get(self.device or "")
        if self.device and not (device and key in device.times):
            raise Question(text("exposure.not_its_quantity", device=self.device, quantity=key))
        if length > DAY:
            raise Question(text("exposure.long", time=duration(length)))


class ReinstateExposure(Command):
    """Takes back a mistaken annulment, which stays on the record."""

    is_medical: ClassVar[bool] = True

    do: Literal["reinstate_exposure"] = "reinstate_exposure"
    annulment: int
    reason: Note

    def summary(self, site: Site) -> Text:
        return text("exposure.reinstated", number=self.annulment)

    def carry_out(self, site: Site) -> None:
        annulment = site.part(ExposureLog).annulments.get(str(self.annulment))
        if annulment is None:
            raise Refused(text("exposure.no_annulment", number=self.annulment))
        if annulment.reinstated_by:
            raise Refused(
                text("exposure.reinstated_before", number=self.annulment, by=annulment.reinstated_by)
            )
        annulment.reinstated_by, annulment.reinstated_why = self.by, self.reason
        annulment.reinstated_at = site.now.time
        _put_in_force(site, annulment)


def _put_in_force(site: Site, annulment: Annulment) -> None:
    log = site.part(ExposureLog)
    log.annulments.put(str(annulment.number), annulment)
    log.book_again(annulment.since)
    site.part(Exposures).review(corrected=annulment.quantity)
