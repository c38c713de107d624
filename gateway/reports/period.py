"""The time that a report covers."""

import re
import time
from collections.abc import Mapping
from datetime import date, datetime, timedelta
from typing import NamedTuple

from gateway.config.named_shifts import NamedShift, shifts_begun, shifts_on
from gateway.model.days import local_date
from gateway.model.errors import InputError
from gateway.model.names import folded
from gateway.model.times import DAY, HOUR
from gateway.model.wording import text

LONGEST = 31 * DAY


class Period(NamedTuple):
    start: float
    end: float

    @classmethod
    def of(cls, since: float | None, until: float | None, hours: float) -> "Period":
        """`hours` stands in for an end that is not given. The period ends now at the latest."""
        now = time.time()
        if until is None:
            until = now if since is None else since + hours * HOUR
        start, end = until - hours * HOUR if since is None else since, min(until, now)
        if not 0 <= start < end:
            raise InputError(text("report.bad_period"))
        if end - start > LONGEST:
            raise InputError(text("report.long_period", days=round(LONGEST / DAY)))
        return cls(start, end)

    @classmethod
    def of_month(cls, month: str | None) -> "Period":
        """As `2027-01`, in the gateway's time zone. With none it is the last whole month."""
        now = time.time()
        if month is None:
            month = f"{datetime.fromtimestamp(now).replace(day=1) - timedelta(days=1):%Y-%m}"  # noqa: DTZ006
        if not (given := re.fullmatch(r"(2[0-9]{3})-(0?[1-9]|1[0-2])", month)):
            raise InputError(text("month.bad_month"))
        year, number = map(int, given.groups())
        firsts = date(year, number, 1), date(year + number // 12, number % 12 + 1, 1)
        start, end = (time.mktime(day.timetuple()) for day in firsts)
        if start >= now:
            raise InputError(text("report.bad_period"))
        return cls(start, min(end, now))

    @classmethod
    def of_shift(
        cls, shifts: Mapping[str, NamedShift], name: str | None, day: date | None, has_times: bool = False
    ) -> "Period":
        """The one that started on that day, or else the latest that has begun. Times as well are refused."""
        if name is None or has_times:
            raise InputError(text("shifts.or_times"))
        if day and not date(1971, 1, 1) <= day <= local_date(time.time()):
            raise InputError(text("report.bad_period"))
        for shift in shifts_on(shifts, day) if day else shifts_begun(shifts, time.time()):
            if folded(shift.name) == folded(name):
                return cls.of(shift.start, shift.end, 0)
        raise InputError(text("shifts.unknown", name=name, known=list(shifts) or text("list.none")))

    def holds(self, moment: str) -> bool:
        return self.start <= datetime.fromisoformat(moment).timestamp() < self.end

    def shift_in(self, shifts: Mapping[str, NamedShift]) -> str | None:
        """The named one that it covers, from its start and no further than its end."""
        worked = shifts_on(shifts, local_date(self.start))
        return next((each.name for each in worked if each.start == self.start and self.end <= each.end), None)

    @property
    def length(self) -> float:
        return self.end - self.start
