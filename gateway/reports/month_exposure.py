"""A month's exposure by company. It names nobody, since a person's dose is health data."""

from collections import defaultdict
from dataclasses import replace
from math import inf

from pydantic import BaseModel, Field

from gateway.config.settings import Settings
from gateway.model.names import folded
from gateway.model.times import DAY, HOUR
from gateway.reports.attendance import Attendance
from gateway.reports.doses import Dose
from gateway.reports.exposure import ExposureTotals
from gateway.reports.exposure_layout import limits_passed
from gateway.reports.hours import CompanyHours
from gateway.reports.period import Period
from gateway.reports.shift import Gas, WorstAverages, gas_of, worst_averages_of
from gateway.store.employers import EmployerHistory

REST = 6 * HOUR  # outside, after which a stay begins a new shift
ONE_SHIFT = Period(0, DAY)  # short enough to have an 8-hour figure


class CompanyExposure(BaseModel):
    company: str | None
    quantity: str
    shifts: int = Field(
        description="One for each person and shift, under the company that they began it with."
    )
    shifts_past_limit: int
    unmeasured_minutes: float
    gas: Gas | None = Field(description="Over all those shifts; `over_8_hours` is that of the worst one.")
    worst_averages: WorstAverages


def shifts_of(people: list[Attendance]) -> list[Attendance]:
    """Each person once for every shift that they worked, so that a night shift's dose stays whole."""
    shifts = []
    for one in people:
        left = -inf
        for stay in sorted(one.stays, key=lambda stay: stay.start):
            if stay.start - left >= REST:
                shifts.append(replace(one, stays=[]))
            shifts[-1].stays.append(stay)
            left = max(left, stay.end)
    return shifts


def exposure_by_company(
    shifts: list[Attendance],
    exposure: ExposureTotals,
    companies: list[CompanyHours],
    employers: EmployerHistory,
    settings: Settings,
    period: Period,
) -> list[CompanyExposure]:
    rows: defaultdict[str, list[int]] = defaultdict(list)
    for row, shift in enumerate(shifts):
        first = shift.stays[0]
        rows[folded(employers.at(first.person, max(first.start, period.start)) or "")].append(row)
    measured, lines = exposure.measured(), []
    for company in (each.company for each in companies):
        own = rows[folded(company or "")]
        seconds = sum(shifts[row].seconds_in(period) for row in own)
        for key in measured if own else ():
            doses = [dose for row in own if (dose := exposure.gases[key].of_person(row))]
            gases = [gas_of(settings.all_quantities[key], dose, ONE_SHIFT) for dose in doses]
            total, gas = _total(doses), None
            if gases:
                gas = gas_of(settings.all_quantities[key], total, ONE_SHIFT)
                gas.over_8_hours = max(each.over_8_hours or 0 for each in gases)
            lines.append(
                CompanyExposure(
                    company=company,
                    quantity=key,
                    shifts=len(own),
                    shifts_past_limit=sum(
                        bool(limits_passed(key, each, worst_averages_of(dose), settings))
                        for each, dose in zip(gases, doses, strict=True)
                    ),
                    unmeasured_minutes=abs(round((seconds - total.seconds) / 60, 1)),
                    gas=gas,
                    worst_averages=worst_averages_of(total),
                )
            )
    return lines


def _total(doses: list[Dose]) -> Dose:
    total = Dose()
    for dose in doses:
        total.add(dose.seconds, dose.sum, dose.min, dose.max)
        for span, value in dose.worst_averages.items():
            total.worst_averages[span] = max(value, total.worst_averages.get(span, 0))
    return total
