"""The facts of a shift, from the record. They hold no vital signs."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Annotated, Any

from pydantic import BaseModel, Field
from pydantic_core import from_json

from gateway.config.limits import WORKING_DAY
from gateway.config.settings import Settings
from gateway.model.quantities import Quantity
from gateway.model.times import DAY, HOUR, iso
from gateway.monitor.operations.handover import Handover
from gateway.monitor.rules.exposure_views import AnnulmentLine
from gateway.reports.alarm_load import AlarmLoad, alarm_load, alerts_during
from gateway.reports.attendance import Attendance, attendance, most_at_once
from gateway.reports.doses import Dose
from gateway.reports.drills import DrillLine, drills_during
from gateway.reports.exposure import ExposureTotals, annulments_during
from gateway.reports.handovers import handovers_during
from gateway.reports.hours import CompanyHours, hours_by_company
from gateway.reports.minutes import minutes_of
from gateway.reports.period import Period
from gateway.reports.places import FixedPlaces
from gateway.reports.stoppages import StoppageLine, stoppages
from gateway.store.alert_search import AlertSummary
from gateway.store.employers import EmployerHistory
from gateway.store.reader import Reader


class Gas(BaseModel):
    minutes: float = Field(description="For which it was known.")
    mean: float = Field(description="Over those minutes.")
    worst: float = Field(description="The highest reading; for oxygen, the lowest.")
    over_8_hours: float | None = Field(description="The dose, spread over 8 hours. Null for over a day.")


WorstAverages = Annotated[
    dict[int, float],
    Field(description="The highest over 900 s, and over any other limit's span but 8 hours."),
]


class PersonLine(BaseModel):
    id: str | None
    name: str | None
    tags: list[str]
    first_in: str
    last_out: str | None = Field(description="Null if they were underground at the period's end.")
    hours: float = Field(description="Underground within the period.")
    gases: dict[str, Gas]
    worst_averages: dict[str, WorstAverages]
    unmeasured: dict[str, float] = Field(description="Minutes underground, for all that the site measured.")


class SensorLine(BaseModel):
    device: str
    area: str | None
    zone: int | None
    position: float | None = Field(description="In metres, of one that is fixed there.")
    chainage: str | None
    quantity: str
    gas: Gas
    worst_averages: WorstAverages


class RiskLine(BaseModel):
    area: str | None
    first: int | None
    worst: int | None
    last: int | None
    worst_p_low: float | None
    drivers: list[str] = Field(description="The indexes behind the worst level.")


class ShiftReport(BaseModel):
    site: str
    shift: str | None = Field(description="The named one that the period covers.")
    since: str
    until: str
    heard_share: float = Field(description="Of the period's minutes, those with a reading in the record.")
    most_underground: int
    people: list[PersonLine]
    companies: list[CompanyHours]
    alerts: list[AlertSummary] = Field(description="All that stood at any time in the period.")
    alarm_load: AlarmLoad
    sensors: list[SensorLine]
    annulments: list[AnnulmentLine] = Field(description="Left out of every figure, unless taken back.")
    risk: list[RiskLine]
    stoppages: list[StoppageLine]
    drills: list[DrillLine]
    handovers: list[Handover]


def shift_report(
    reader: Reader, settings: Settings, period: Period, show: Callable[[range], Iterable[int]] = iter
) -> ShiftReport:
    """`show` may wrap the hours in a progress bar."""
    people, alerts = attendance(reader, period, settings.vehicles), alerts_during(reader, period)
    annulments = annulments_during(reader.database, period)
    exposure = ExposureTotals(reader.database, settings, people, period, annulments)
    for hour in show(exposure.hours):
        exposure.follow(minutes_of(reader.database, hour, exposure.gases))
    measured = exposure.measured()
    return ShiftReport(
        site=settings.site,
        since=iso(period.start),
        until=iso(period.end),
        heard_share=round(exposure.minutes_heard / exposure.minutes, 3),
        most_underground=most_at_once(people),
        people=[
            _person(one, exposure.of_person(row), measured, period, settings)
            for row, one in enumerate(people)
        ],
        companies=hours_by_company(people, EmployerHistory(reader), period),
        alerts=alerts,
        shift=period.shift_in(settings.shifts),
        handovers=handovers_during(reader, period),
        drills=drills_during(reader, period),
        alarm_load=alarm_load(reader, period, alerts),
        sensors=sensor_lines(reader, settings, period, exposure),
        annulments=list(map(AnnulmentLine.of, annulments)),
        risk=_risk(reader, period),
        stoppages=stoppages(alerts),
    )


def sensor_lines(
    reader: Reader, settings: Settings, period: Period, exposure: ExposureTotals
) -> list[SensorLine]:
    fixed = FixedPlaces(reader.database, settings, period.end)
    return [
        SensorLine(
            device=device,
            area=area,
            zone=zone,
            **fixed.of(device, area, zone)._asdict(),
            quantity=key,
            gas=gas_of(settings.all_quantities[key], dose, period),
            worst_averages=worst_averages_of(dose),
        )
        for (device, key), dose in sorted(exposure.of_sensors().items())
        for area, zone in [exposure.places[device]]
    ]


def _person(
    one: Attendance, doses: dict[str, Dose], measured: list[str], period: Period, settings: Settings
) -> PersonLine:
    seconds = one.seconds_in(period)
    out = max(stay.end for stay in one.stays)
    return PersonLine(
        id=one.id,
        name=one.name,
        tags=one.tags,
        first_in=iso(min(stay.start for stay in one.stays)),
        last_out=iso(out) if out <= period.end else None,
        hours=round(seconds / HOUR, 2),
        gases={
            key: gas_of(settings.all_quantities[key], dose, period) for key, dose in sorted(doses.items())
        },
        worst_averages={key: worst_averages_of(dose) for key, dose in sorted(doses.items())},
        unmeasured={key: abs(round((seconds - doses.get(key, Dose()).seconds) / 60, 1)) for key in measured},
    )


def worst_averages_of(dose: Dose) -> dict[int, float]:
    return {span: round(value, 3) for span, value in dose.worst_averages.items()}


def gas_of(quantity: Quantity, dose: Dose, period: Period) -> Gas:
    """There is no 8-hour figure for a period over a day: it would add up the doses of several shifts."""
    return Gas(
        minutes=round(dose.seconds / 60, 1),
        mean=round(dose.sum / dose.seconds, 3),
        worst=round(quantity.worst(dose.min, dose.max), 3),
        over_8_hours=round(dose.sum / WORKING_DAY, 3) if period.length <= DAY else None,
    )


def _risk(reader: Reader, period: Period) -> list[RiskLine]:
    """From the assessment that stood at the start, and each one after it."""
    rows = reader.database.execute(
        """SELECT body FROM journal WHERE kind = 'assessment' AND time < :end * 1000
        AND (time >= :start * 1000 OR id IN (
            SELECT max(id) FROM journal WHERE kind = 'assessment' AND time < :start * 1000
            GROUP BY json_extract(body, '$.area')
        )) ORDER BY id""",
        period._asdict(),
    )
    by_area: defaultdict[str | None, list[dict[str, Any]]] = defaultdict(list)
    for (body,) in rows.fetchall():
        outlook = from_json(body)
        by_area[outlook["area"]].append(outlook)
    lines = []
    for area, outlooks in sorted(by_area.items(), key=lambda item: item[0] or ""):
        worst = max(outlooks, key=lambda outlook: outlook["level"] or 0)
        chances = [outlook["p_low"] for outlook in outlooks if outlook["p_low"] is not None]
        # Beside named areas, the unnamed one is only the site before they were known.
        if area or worst["level"] or len(by_area) == 1:
            lines.append(
                RiskLine(
                    area=area,
                    first=outlooks[0]["level"],
                    worst=worst["level"],
                    last=outlooks[-1]["level"],
                    worst_p_low=max(chances, default=None),
                    drivers=worst["drivers"],
                )
            )
    return lines
