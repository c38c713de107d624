"""The handover sheet, and the named shifts."""

import time

from fastapi import APIRouter, Response
from pydantic import BaseModel

from gateway.config.named_shifts import shifts_begun
from gateway.model.tasks import in_steps
from gateway.model.times import iso
from gateway.monitor.operations.handover import HandoverSheet
from gateway.web.context import Context, Operator
from gateway.web.pacing import long_answer

routes = APIRouter(tags=["site"])

DAYS_LISTED = 7


class ShiftView(BaseModel):
    name: str
    since: str
    until: str


@routes.get("/handover", response_model=HandoverSheet)
async def handover(context: Context, _: Operator) -> Response:
    """What is open, shelved, out of service and underground now, with the outgoing operator's note."""
    return await long_answer(await in_steps(context.gateway.monitor.views().people.handover()))


@routes.get("/shifts")
async def shifts(context: Context) -> list[ShiftView]:
    """The named shifts that have begun in the last week, the latest first."""
    begun = shifts_begun(context.gateway.settings.shifts, time.time(), DAYS_LISTED)
    return [ShiftView(name=each.name, since=iso(each.start), until=iso(each.end)) for each in begun]
