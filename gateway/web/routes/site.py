"""The site as it is now."""

from functools import partial
from typing import Any

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from gateway.accounts.vitals import shown_to
from gateway.config.limits import Limit
from gateway.model.quantities import Direction
from gateway.model.steps import map_in_steps
from gateway.model.tasks import give_way, in_steps
from gateway.model.wording import text
from gateway.monitor.head_views import DeviceHistory
from gateway.monitor.operations.companies import CompanyMuster, by_company
from gateway.monitor.rescue_sheet import RescueSheet, sheet_for
from gateway.monitor.view_models import DeviceView, WorkerView, ZoneView
from gateway.web.context import Anyone, Context
from gateway.web.pacing import json_answer, long_answer
from gateway.web.refusals import HttpError
from gateway.web.routes.alerts import alert_story, open_alert
from gateway.web.snapshots import Overview

routes = APIRouter(tags=["site"])


class QuantityInfo(BaseModel):
    label: str
    unit: str
    group: str
    worse: Direction = "high"
    gates_reentry: bool = False
    is_switch: bool = Field(default=False, description="1 while something runs.")
    is_exposure: bool = False
    is_monitored: bool = Field(default=False, description="Followed point by point, as in `/api/ground`.")
    limits: list[Limit] = []


class SiteInfo(BaseModel):
    site: str
    zone_length: float
    portal: float
    shift_hours: float
    quantities: dict[str, QuantityInfo]


@routes.get("/site")
async def site(context: Context) -> SiteInfo:
    """What stays the same while the gateway runs."""
    settings = context.gateway.settings
    limits = [limit for limit in settings.limits.values() if limit.enabled]
    quantities = {
        key: QuantityInfo(
            label=quantity.label,
            unit=quantity.unit,
            group=quantity.group,
            worse=quantity.worse,
            gates_reentry=quantity.gates_reentry,
            is_switch=quantity.is_switch,
            is_exposure=quantity.is_exposure,
            is_monitored=key in settings.monitored,
            limits=[limit for limit in limits if limit.quantity == key],
        )
        for key, quantity in settings.all_quantities.items()
    }
    # In two steps, since a `Limit` is stricter about the order of its levels than [heat] is.
    core = Limit(quantity="core_temp", warning=settings.heat.core_warning)
    core = core.model_copy(update={"critical": settings.heat.core_critical})
    return SiteInfo(
        site=settings.site,
        zone_length=settings.zone_length,
        portal=settings.shift.portal,
        shift_hours=settings.shift.hours,
        quantities=quantities
        | {
            "core_temp": QuantityInfo(
                label=str(text("quantity.core_temp")), unit="°C", group="vital", limits=[core]
            ),
            "score": QuantityInfo(label=str(text("quantity.score")), unit="", group="vital"),
        },
    )


@routes.get("/overview", response_model=Overview)
async def overview(context: Context) -> Response:
    """About a second old, or a few on a large site. The event stream can carry it."""
    return json_answer((await context.snapshots.overview.get()).json)


@routes.get("/muster", response_model=CompanyMuster)
async def muster(context: Context, company: str | None = None) -> Response:
    """Every person, the missing first, or those of one company. `company=-` gives those who have none."""
    everyone = await in_steps(context.gateway.monitor.views().people.muster())
    await give_way()
    return await long_answer(by_company(everyone, company))


@routes.get("/workers", response_model=list[WorkerView])
async def workers(context: Context) -> Response:
    """Every person, also those who are out. About a second old, or a few on a large site."""
    return json_answer((await context.snapshots.workers.get()).json)


@routes.get("/zones")
async def zones(context: Context) -> list[ZoneView]:
    return (await context.snapshots.overview.get()).content.zones


@routes.get("/devices", response_model=list[DeviceView])
async def devices(context: Context) -> Response:
    """About a second old, or a few on a large site."""
    return json_answer((await context.snapshots.devices.get()).json)


@routes.get("/device-history")
async def device_history(context: Context, device: str) -> DeviceHistory:
    """Its last 100 gas tests and 200 places."""
    if (history := context.gateway.monitor.views().devices.history(device)) is None:
        raise HttpError(404, text("refused.no_device", device=device))
    return history


@routes.get("/rescue", response_model=RescueSheet)
async def rescue_sheet(context: Context, caller: Anyone, alert: str | None = None) -> Response:
    """As of this moment or, for an alert that has ended, as it last stood."""
    event = None
    if alert:
        event = open_alert(context, caller, alert) or (await alert_story(alert, context, caller)).alert
    return await long_answer(await in_steps(sheet_for(context.gateway.monitor, event)))


@routes.get("/state", response_model=dict[str, Any])
async def state(context: Context, caller: Anyone) -> Response:
    """The retained `state` message, with health alerts as in `/api/alerts`."""
    content = context.gateway.monitor.state()
    for name in ("alerts", "unseen"):
        content[name] = await in_steps(map_in_steps(partial(shown_to, caller), content[name]))
    return await long_answer(content)
