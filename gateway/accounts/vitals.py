"""The rule on who may see whose vital signs."""

from collections.abc import Iterable

from gateway.accounts.roles import Caller, Role
from gateway.config.settings import Settings
from gateway.events import AlertEvent
from gateway.monitor.view_models import Plight
from gateway.store.tag_history import Span

LEAD_UP = 1800.0  # s before an alert, which show how it came about
LONGEST = 12 * 3600.0  # s; an alert that nobody closes opens no more than this


def visible_part(caller: Caller, span: Span, plights: Iterable[Plight], now: float) -> Span | None:
    """The part of one person's time with one tag for which the caller may see vital signs."""
    if caller.role is Role.MEDIC:
        return span
    if caller.role is not Role.OPERATOR:
        return None
    onsets = [plight.since for plight in plights if _is_about(plight, span)]
    return span.within(max(min(onsets) - LEAD_UP, now - LONGEST), span.end) if onsets else None


def _is_about(plight: Plight, span: Span) -> bool:
    """Where no person is named, it is about whoever had the tag when it began."""
    if plight.person:
        return plight.person == span.person
    return plight.tag == span.tag and span.start <= plight.since < span.end


def is_vital(key: str, settings: Settings) -> bool:
    """All that is not known to be something else, so also `score`, `core_temp` and their like."""
    quantity = settings.all_quantities.get(key)
    return quantity is None or quantity.group == "vital"


def for_anyone(event: AlertEvent) -> AlertEvent:
    """A health alert's score is derived from vital signs."""
    is_telling = event.score is not None and event.category in ("health", "emergency")
    return event.model_copy(update={"score": None}) if is_telling else event
