"""Importing a survey sheet."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field

from gateway.accounts.audit import AuditEntry
from gateway.analyses.settlement.matching import Match, Matcher
from gateway.analyses.settlement.sheet import About, Survey, read_survey
from gateway.analyses.settlement.stated import Down, Item, Stated, Unit
from gateway.analyses.settlement.surveys import dated_rows, places_of
from gateway.config.chainages import Chainages
from gateway.model.commands import Refused
from gateway.model.events import AlertEvent
from gateway.model.names import folded
from gateway.model.point_names import split_depth
from gateway.model.quantities import MONITORED, QUANTITIES
from gateway.model.readings import Name
from gateway.model.times import iso
from gateway.model.wording import Text, text
from gateway.store.reader import Reader
from gateway.store.surveys import StoredValues
from gateway.web.context import Context, Operator, WebContext
from gateway.web.refusals import language_of
from gateway.web.uploads import FILE_BODY, renamed, uploaded

routes = APIRouter(tags=["commands"])

MOST_NAMED = 3  # points in a notice


class SheetPoint(BaseModel):
    name: str = Field(description="The gateway's. A second point of one name is called `NAME@AREA`.")
    quantity: str
    unit: str
    area: str | None
    section: str | None
    depth: float | None
    count: int
    first: str
    last: str
    value: float = Field(description="Its last reading in the sheet.")
    new: int
    corrected: int
    is_new: bool = Field(description="The gateway did not know this point.")
    moved_from: str | None = Field(description="Its area until now, if the sheet corrects that.")
    stored_as: str | None = Field(description="Its quantity until now, if the sheet corrects that.")


class Imported(BaseModel):
    points: int
    new: int
    corrected: int
    known: int = Field(description="Readings that the record held already.")
    moved: int = Field(description="Points whose area is corrected.")
    notices: list[str]
    alerts: list[AlertEvent] = Field(description="Those that now stand for these points' totals and rates.")
    read: list[SheetPoint] = Field(description="How the sheet was read.")
    preview: bool = Field(description="Nothing was stored.")


@routes.post("/settlement", openapi_extra=FILE_BODY)
async def import_survey(
    request: Request,
    context: Context,
    caller: Operator,
    name: Annotated[str | None, Query(max_length=255, description="The file's name.")] = None,
    start: Annotated[date | None, Query(description="The date of day 0, for day numbers.")] = None,
    area: Annotated[Name | None, Query(description="The heading or pit of all its points.")] = None,
    down: Annotated[Down | None, Query(description="The sign of sinking in the sheet.")] = None,
    unit: Annotated[Unit | None, Query(description="Of the columns that state none.")] = None,
    levels: Annotated[bool | None, Query(description="Whether the figures are levels.")] = None,
    quantity: Annotated[Item | None, Query(description="Of the columns that state none.")] = None,
    moved: Annotated[bool, Query(description="Known points of these names are the same, in `area`.")] = False,
    preview: Annotated[bool, Query(description="Store nothing, and say how the sheet is read.")] = False,
) -> Imported:
    """Take the new and the corrected rows of a survey sheet. The body is a CSV or xlsx file."""
    content, gateway, name = await request.body(), context.gateway, name or "the sheet"
    async with context.long_work:  # or two imports could each find a row new
        survey = await asyncio.to_thread(_read, content, name, Stated(down, unit, levels, quantity))
        now = gateway.clocks.now().time
        rows = await asyncio.to_thread(dated_rows, survey, name, start, now)
        _require_survey_points(context, survey, name)
        points, unplaced = places_of(survey, Chainages(gateway.settings.areas), area)
        known = gateway.monitor.known_points()

        def match(reader: Reader) -> tuple[list[Match], list[Text]]:
            matcher = Matcher(
                known, StoredValues(reader.database).at, name, moved, gateway.settings.named_areas
            )
            return matcher.match(points, rows, now), matcher.notices

        matches, doubts = await context.read(match)
        notices = survey.notices + _about_areas(context, points.values()) + unplaced + doubts
        notices += _about_quantities(matches)
        if not preview:
            await gateway.take_survey([each.survey for each in matches if each.is_needed])
    new, corrected = sum(each.new for each in matches), sum(each.corrected for each in matches)
    if not preview:
        context.snapshots.forget()
        detail = text("audit.survey", points=len(rows), new=new, corrected=corrected)
        await context.logins.audit(caller, AuditEntry("survey", name, detail))
    names = {each.survey.name for each in matches}
    return Imported(
        points=len(rows),
        new=new,
        corrected=corrected,
        known=sum(map(len, rows.values())) - new - corrected,
        moved=sum(each.moved_from is not None for each in matches),
        notices=[notice.render(language_of(request)) for notice in notices],
        alerts=[
            event
            for event in gateway.monitor.alerts()["alerts"]
            if event.kind == "settlement" and names & {event.device, *event.devices}
        ],
        read=list(map(_as_read, matches)),
        preview=preview,
    )


def _read(content: bytes, name: str, stated: Stated) -> Survey:
    with uploaded(content, name) as path:
        survey = read_survey(path, stated, with_gauges=True)
    # A sheet that names no point is named after its file.
    about = {
        key: replace(each, name=Path(name).stem + each.name.removeprefix(path.stem))
        if path.stem in (each.name, split_depth(each.name)[0])
        else each
        for key, each in survey.about.items()
    }
    return replace(survey, about=about, notices=renamed(survey.notices, str(path), name))


def _require_survey_points(context: WebContext, survey: Survey, name: str) -> None:
    """A row under the name of a tag or a gas sensor would pass for a sign of life from it."""
    names, monitored = {each.name for each in survey.about.values()}, context.gateway.settings.monitored
    for device in sorted(names & context.gateway.monitor.views().devices.other_than_points()):
        raise Refused(text("http.not_a_point", name=name, device=device))
    for key in set(map(survey.quantity, survey.points)) - monitored.keys():
        raise Refused(text("survey.own_quantity", name=name, quantity=key))


def _about_areas(context: WebContext, points: Iterable[About]) -> list[Text]:
    known = set(context.gateway.settings.named_areas)
    known |= {folded(name) for name in context.gateway.monitor.views().places.area_names() if name}
    areas = dict.fromkeys(each.area for each in points if each.area and folded(each.area) not in known)
    return [text("survey.new_area", area=area) for area in areas]


def _about_quantities(matches: list[Match]) -> list[Text]:
    names = defaultdict(list)
    for survey in (each.survey for each in matches if each.is_new or each.survey.stored_as):
        names[survey.quantity].append(survey.name)
    return [
        text(
            "survey.read_as",
            quantity=text(f"quantity.{key}"),
            unit=QUANTITIES[key].unit,
            count=len(own),
            points=own[:MOST_NAMED],
        )
        for key, own in names.items()
        if key != "settlement"
    ]


def _as_read(match: Match) -> SheetPoint:
    survey, last = match.survey, max(match.rows)
    return SheetPoint(
        name=survey.name,
        quantity=survey.quantity,
        unit=QUANTITIES[survey.quantity].unit,
        area=survey.area,
        section=survey.section,
        depth=split_depth(survey.name)[1] if MONITORED[survey.quantity].has_depth else None,
        count=len(match.rows),
        first=iso(min(match.rows)),
        last=iso(last),
        value=match.rows[last],
        new=match.new,
        corrected=match.corrected,
        is_new=match.is_new,
        moved_from=match.moved_from,
        stored_as=survey.stored_as,
    )
