"""Reports."""

import asyncio
from collections.abc import Callable
from contextlib import closing
from datetime import date
from typing import Annotated, Any, Literal, TypeVar

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel

from gateway.config.settings import Settings
from gateway.model.wording import Language
from gateway.reports import air_log, blast_log, drills, month_layout, shift_layout, weekly_layout
from gateway.reports.document import Document
from gateway.reports.formats import POLICY, as_html, as_workbook
from gateway.reports.month import MonthReport, month_report
from gateway.reports.period import Period
from gateway.reports.shift import ShiftReport, shift_report
from gateway.reports.weekly import WEEK, WeeklyReport, weekly_report
from gateway.store.reader import Reader
from gateway.web.context import Context, WebContext
from gateway.web.parameters import Time, seconds

routes = APIRouter(tags=["reports"])

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
Format = Literal["html", "xlsx", "json"]
Facts = TypeVar("Facts", bound=BaseModel)
FILES: dict[int | str, dict[str, Any]] = {200: {"content": {"text/html": {}, XLSX: {}}}}


@routes.get("/report", response_model=ShiftReport, responses=FILES)
async def report(
    request: Request,
    context: Context,
    since: Time = None,
    until: Time = None,
    shift: Annotated[str | None, Query(max_length=200, description="A named one, in place of times.")] = None,
    day: Annotated[date | None, Query(description="On which it started. Default: the latest.")] = None,
    format: Format = "html",
    language: Language = "en",
) -> Response:
    """The shift report, by default up to now. An end that is left out lies one shift from the other."""
    settings = context.gateway.settings
    if shift or day:
        period = Period.of_shift(settings.shifts, shift, day, has_times=bool(since or until))
    else:
        period = Period.of(seconds(since), seconds(until), settings.shift.hours)
    return await _answer(request, context, format, language, period, shift_report, shift_layout.lay_out)


@routes.get("/report/weekly", response_model=WeeklyReport, responses=FILES)
async def weekly(
    request: Request,
    context: Context,
    since: Time = None,
    until: Time = None,
    format: Format = "html",
    language: Language = "en",
) -> Response:
    """The monitored points, by default up to now. An end that is left out lies a week from the other."""
    period = Period.of(seconds(since), seconds(until), 24 * WEEK)
    return await _answer(
        request, context, format, language, period, weekly_report, lambda week, _: weekly_layout.lay_out(week)
    )


@routes.get("/report/month", response_model=MonthReport, responses=FILES)
async def monthly(
    request: Request,
    context: Context,
    month: str | None = None,
    format: Format = "html",
    language: Language = "en",
) -> Response:
    """The report for the client, of a month such as `2027-01`. By default it is the last whole one."""
    period = Period.of_month(month)
    return await _answer(request, context, format, language, period, month_report, month_layout.lay_out)


@routes.get("/report/air_tests", response_model=air_log.AirLog, responses=FILES)
async def air_tests(
    request: Request,
    context: Context,
    since: Time = None,
    until: Time = None,
    format: Format = "html",
    language: Language = "en",
) -> Response:
    """The log of hand-held air tests. An end that is left out lies a day from the other."""
    period = Period.of(seconds(since), seconds(until), air_log.HOURS)
    return await _answer(request, context, format, language, period, air_log.gather, air_log.lay_out)


@routes.get("/report/blasts", response_model=blast_log.BlastLog, responses=FILES)
async def blasts(
    request: Request,
    context: Context,
    since: Time = None,
    until: Time = None,
    format: Format = "html",
    language: Language = "en",
) -> Response:
    """The log of blasts. An end that is left out lies a week from the other."""
    period = Period.of(seconds(since), seconds(until), blast_log.HOURS)
    return await _answer(request, context, format, language, period, blast_log.gather, blast_log.lay_out)


@routes.get("/report/drills", response_model=drills.DrillLog, responses=FILES)
async def drill_log(
    request: Request,
    context: Context,
    since: Time = None,
    until: Time = None,
    format: Format = "html",
    language: Language = "en",
) -> Response:
    """The drills, with each person's times. An end that is left out lies 30 days from the other."""
    period = Period.of(seconds(since), seconds(until), drills.HOURS)
    return await _answer(request, context, format, language, period, drills.gather, drills.lay_out)


async def _answer(
    request: Request,
    context: WebContext,
    format: Format,
    language: Language,
    period: Period,
    gather: Callable[[Reader, Settings, Period], Facts],
    lay_out: Callable[[Facts, Settings], Document],
) -> Response:
    settings = context.gateway.settings

    def make() -> Response:
        with closing(Reader(context.gateway.folder)) as reader:
            facts = gather(reader, settings, period)
        if format == "json":
            return Response(facts.model_dump_json(), media_type="application/json")
        document = lay_out(facts, settings)
        name = f'filename="{document.file_stem}.{format}"'
        if format == "xlsx":
            return Response(
                as_workbook(document, language), 200, {"Content-Disposition": f"attachment; {name}"}, XLSX
            )
        policy = f"{POLICY}; frame-ancestors 'none'"
        headers = {"Content-Disposition": f"inline; {name}", "Content-Security-Policy": policy}
        return Response(as_html(document, language), 200, headers, "text/html")

    async with context.long_work:
        # Or a client that gives up and asks again would lengthen the queue without end.
        return Response(status_code=204) if await request.is_disconnected() else await asyncio.to_thread(make)
