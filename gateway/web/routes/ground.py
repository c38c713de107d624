"""The monitored points, for the Ground view."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel

from gateway.model.tasks import in_steps
from gateway.model.wording import text
from gateway.monitor.rules.ground.ground_views import GroundPoint, copy_of
from gateway.web.context import Context
from gateway.web.ground import DepthProfile, PointStudy, profiles_of, study_of
from gateway.web.pacing import long_answer
from gateway.web.refusals import HttpError

routes = APIRouter(tags=["ground"])


class Ground(BaseModel):
    points: list[GroundPoint]


@routes.get("/ground", response_model=Ground)
async def ground(context: Context) -> Response:
    """Every monitored point as it stands, in no order."""
    return await long_answer(Ground(points=await in_steps(context.gateway.monitor.ground().all())))


@routes.get("/ground/point")
async def point(
    context: Context,
    name: str,
    quantity: str = "settlement",
    days: Annotated[int, Query(ge=1, le=365, description="Of forecast, from its last reading.")] = 14,
) -> PointStudy:
    """One point's readings, limits, forecast, fits, final value, stable day and acceleration."""
    async with context.readers:
        views = context.gateway.monitor.ground()
        copies = await in_steps(views.copies(quantity))
        if (found := views.find(name, quantity)) is None:
            raise HttpError(404, text("ground.no_such_point", name=name, quantity=quantity))
        copies[found.key] = copy_of(found)  # as of the same moment as its view
        given = views.of(found), views.controls(found), copies, context.gateway.settings
        return await asyncio.to_thread(study_of, *given, days)


@routes.get("/ground/profiles")
async def profiles(
    context: Context, instrument: Annotated[list[str], Query(max_length=100)]
) -> list[DepthProfile]:
    """Movement against depth, for those of the named instruments that have depths."""
    async with context.readers:
        views = context.gateway.monitor.ground()
        points = [
            (view, copy_of(found))
            for view in await in_steps(views.all())
            if view.instrument in instrument and (found := views.find(view.name, view.quantity))
        ]
        return await asyncio.to_thread(profiles_of, points)
