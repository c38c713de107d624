"""Alerts, open and past."""

import asyncio
import time
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends, Path, Response
from pydantic import BaseModel, Field

from gateway.accounts.roles import Caller
from gateway.accounts.vitals import shown_to
from gateway.model.errors import InputError
from gateway.model.events import CONCEALED, AlertEvent
from gateway.store.alert_history import AlertStep, alert_history
from gateway.store.alert_search import AlertSearch, AlertSummary, find_alerts
from gateway.web import charts
from gateway.web.alert_lists import OpenAlerts
from gateway.web.context import Anyone, Context, WebContext
from gateway.web.pacing import json_answer
from gateway.web.parameters import Before, Limit, Time, seconds
from gateway.web.refusals import HttpError
from gateway.web.vital_signs import LEAD_UP, LONGEST

routes = APIRouter(tags=["alerts"])

AFTERMATH = 600.0  # s
MOST_CHARTS = 12

AlertId = Annotated[str, Path(min_length=4, max_length=32, description="An id, or its start.")]


class HistoryPage(BaseModel):
    alerts: list[AlertSummary]
    next: int | None = Field(description="The `before` of the next page.")


class AlertStory(BaseModel):
    alert: AlertEvent = Field(description="Its latest event.")
    history: list[AlertStep]


@routes.get("/alerts", response_model=OpenAlerts)
async def open_alerts(context: Context, caller: Anyone) -> Response:
    return json_answer(context.snapshots.alerts_for(caller).json)


@routes.get("/history")
async def history(
    context: Context,
    caller: Anyone,
    search: Annotated[AlertSearch, Depends()],
    since: Time = None,
    until: Time = None,
    before: Before = None,
    limit: Limit = 50,
) -> HistoryPage:
    """The alerts raised in a period, newest first. `text` is sought in messages, names, notes and ids."""
    start, end = seconds(since), seconds(until)
    found = await context.read(
        lambda reader: find_alerts(reader, search, start, end, before, limit + 1, caller.may_see_reasons)
    )
    found = [summary.shown_by(partial(shown_to, caller)) for summary in found]
    return HistoryPage(alerts=found[:limit], next=found[limit - 1].number if len(found) > limit else None)


@routes.get("/alerts/{alert}")
async def alert_story(alert: AlertId, context: Context, caller: Anyone) -> AlertStory:
    """Who did what when."""
    live = open_alert(context, caller, alert)
    try:
        async with context.readers:
            stored = await asyncio.to_thread(alert_history, context.gateway.folder, alert)
    except InputError as error:
        if not live:
            raise HttpError(404, error.message) from None
        # Alerts go out before they are stored.
        raised = context.snapshots.raised.get(alert, live.time)
        return AlertStory(
            alert=live, history=[AlertStep(raised, "raised", live.severity, message=live.message)]
        )
    event, steps = live or shown_to(caller, AlertEvent(**stored.alert)), stored.history
    if event.kind == CONCEALED:
        steps = [replace(step, note=None, message=None) for step in steps]
    return AlertStory(alert=event, history=steps)


@routes.get("/alerts/{alert}/readings")
async def readings_behind(alert: AlertId, context: Context, caller: Anyone) -> list[charts.Chart]:
    """A chart for each of its first 12 devices, from half an hour before it to its end, or for 12 hours."""
    story = await alert_story(alert, context, caller)
    event, raised = story.alert, datetime.fromisoformat(story.history[0].time).timestamp()
    cleared = datetime.fromisoformat(event.time).timestamp() if event.state == "cleared" else time.time()
    end = max(raised + 1, min(cleared + AFTERMATH, raised + LONGEST, time.time()))
    devices = list(dict.fromkeys(filter(None, [event.device, *event.devices])))[:MOST_CHARTS]
    return [
        await charts.chart(context, caller, charts.ChartRequest(device, None, raised - LEAD_UP, end))
        for device in devices
    ]


def open_alert(context: WebContext, caller: Caller, alert: str) -> AlertEvent | None:
    standing = context.gateway.monitor.alerts()["alerts"]
    return next((shown_to(caller, event) for event in standing if event.id == alert), None)
