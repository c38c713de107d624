"""One open alert, and what would be news to those who have seen it."""

from dataclasses import dataclass, field
from math import inf

from gateway.model.alert_kinds import KINDS
from gateway.model.events import AlertEvent
from gateway.monitor.conditions import Condition

# Seconds between the events of an alert that only follows its value or its place. The wait grows by a
# second with each event, so that an alarm that stands for days does not fill the record.
LEAST_PACE, SLOWEST_PACE = 5.0, 300.0
SAME_CREW = 900.0  # s; those who pass an exposure limit this soon after one another are one piece of news


@dataclass(slots=True)
class Alert:
    """`members` holds a condition for each subject that shares the cause. `event` is the latest."""

    rule: str
    members: dict[str, Condition]
    event: AlertEvent
    awaits_answer: bool = False  # it has sounded, whatever its severity has fallen to since
    escalates_at: float | None = None  # on the gateway's clock, like the next
    shelved_until: float | None = None
    shelved_at: float = 0.0  # the time, as readings have it
    amended_at: float | None = None  # of a change that is yet to be published
    updated_at: float | None = None  # likewise, of a new value or place, which can wait for its turn
    published_at: float = 0.0
    worse_from: dict[str, float] = field(default_factory=dict)  # by subject: the level that would be news
    worse_in: int = 0  # the revision that last told of something worse
    peak: tuple[float, float] | None = None  # the worst level of any member, and that value
    beside: dict[str, Condition] = field(default_factory=dict)  # by rule: the other signs of strain
    ended: list[str] = field(default_factory=list)  # the kinds of the signs that it has outlasted

    @property
    def is_emergency(self) -> bool:
        return self.event.category == "emergency"

    @property
    def is_alarm(self) -> bool:
        return self.event.severity != "advisory"

    @property
    def is_answered(self) -> bool:
        return self.event.state in ("acknowledged", "shelved")

    @property
    def is_closable(self) -> bool:
        """No reading will end it, so a person must."""
        return self.is_emergency or all(condition.is_left_behind for condition in self.members.values())

    @property
    def is_shelved(self) -> bool:
        return self.event.state == "shelved"

    @property
    def pace(self) -> float:
        return min(max(LEAST_PACE, self.event.revision), SLOWEST_PACE) if self.is_alarm else SLOWEST_PACE

    def sign(self, rule: str, subject: str) -> Condition:
        return self.beside.get(rule) or self.members[subject]

    def note_level(self, subject: str, condition: Condition) -> None:
        if level := condition.level:
            self.worse_from.setdefault(subject, level.worse_from)
            if "peak" in condition.details and (self.peak is None or level.peak > self.peak[0]):
                self.peak = level.peak, condition.details["peak"]

    def worsens_with(self, subject: str, condition: Condition) -> bool:
        """Whether a condition is more than whoever last looked at this alert has seen."""
        if condition.outranks(self.members.get(subject)):
            return True
        return condition.level is not None and condition.level.now >= self.worse_from.get(subject, -inf)

    def spreads_with(self, subject: str, condition: Condition) -> bool:
        """Whether a condition makes this an alarm in a zone where it was none, or a milder one."""
        before = self.members.get(subject)
        if condition.passed_at is not None:
            latest = max(other.passed_at or other.time for other in self.members.values())
            return condition.is_alarm and not before and condition.passed_at - latest > SAME_CREW
        if before and condition.level and condition.area and before.area not in (None, condition.area):
            return condition.is_alarm and condition.kind != "vitals_limit"
        if not condition.is_alarm or not condition.outranks(before):
            return False
        return (KINDS[condition.kind].each_member_is_news) or all(
            condition.outranks(other) for other in self.members.values() if other.zone == condition.zone
        )
