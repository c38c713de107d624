"""One person's signs of strain share an alert. It shows one of them, and keeps the others `beside` it."""

from collections.abc import Callable

from gateway.model.events import RANK, State
from gateway.monitor.alert import Alert
from gateway.monitor.conditions import Condition

IsStrain = Callable[[str, Condition], bool]  # of a rule and its condition


def unanswered(standing: dict[str, Alert], subject: str, is_strain: IsStrain) -> Alert | None:
    """Once it has been answered, a further sign is news, and gets an alert of its own."""
    for rule, alert in standing.items():
        if not alert.is_answered and is_strain(rule, alert.sign(rule, subject)):
            return alert
    return None


def add_sign(alert: Alert, rule: str, subject: str, condition: Condition) -> State | None:
    """A new or worse sign is shown, unless a graver one is. Gives the state in which to sound, if any."""
    shown = alert.members[subject]
    alert.beside[rule], alert.worse_in = condition, alert.event.revision + 1
    if not shown.outranks(condition):
        _show(alert, rule, subject)
    return "escalated" if condition.outranks(shown) else "raised" if alert.is_shelved else None


def end_sign(alert: Alert, rule: str, subject: str) -> None:
    if rule == alert.rule:
        _show(alert, max(alert.beside, key=lambda other: RANK[alert.beside[other].severity]), subject)
    alert.ended = sorted({*alert.ended, alert.beside.pop(rule).kind})


def _show(alert: Alert, rule: str, subject: str) -> None:
    alert.beside[alert.rule] = alert.members[subject]
    alert.rule, alert.members[subject], alert.worse_from = rule, alert.beside.pop(rule), {}
    alert.note_level(subject, alert.members[subject])
