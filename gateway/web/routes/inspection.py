"""The day's inspection."""

import time
from collections.abc import Mapping

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field, StrictFloat

from gateway.accounts.audit import AuditEntry
from gateway.accounts.vitals import for_anyone
from gateway.model.errors import InputError
from gateway.model.readings import Inspection, Name
from gateway.model.wording import joined, text
from gateway.tables.inspections import measurements_in, sort_out
from gateway.web.context import Context, Operator, WebContext
from gateway.web.factors import FindingField, IndexField, finding_fields, index_fields
from gateway.web.routes.commands import Outcome

routes = APIRouter(tags=["inspection"])


class InspectionForm(BaseModel):
    areas: list[str | None]
    indexes: list[IndexField]
    findings: list[FindingField]


class FilledForm(BaseModel):
    """What is left out keeps its value until it is stale."""

    model_config = ConfigDict(extra="forbid")

    area: Name | None = None
    indexes: dict[str, StrictFloat | None] = Field(default={}, max_length=1000)
    findings: dict[str, str | StrictFloat | None] = Field(default={}, max_length=1000)


@routes.get("/inspection")
async def inspection_form(context: Context, area: str | None = None) -> InspectionForm:
    """What can be inspected, with the area's last values."""
    views = context.gateway.monitor.views()
    known, models = views.places.inspected(area), views.models
    return InspectionForm(
        areas=views.places.area_names(),
        indexes=index_fields(models.risk_criteria(context.gateway.settings, area), known),
        findings=finding_fields(models, context.gateway.settings, known),
    )


@routes.post("/inspection")
async def submit_inspection(form: FilledForm, context: Context, caller: Operator) -> Outcome:
    """Someone is there to correct it, so one bad entry refuses the whole form."""
    now = round(time.time(), 3)
    given = {**form.indexes, **form.findings}
    indexes, findings = entries_of(context, given)
    if not indexes and not findings:
        raise InputError(text("http.empty_inspection"))
    check_area(context, form.area)
    figures = measurements_in(given, findings, context.gateway.monitor.views().models.network)
    inspection = Inspection(now, now, form.area, indexes, findings, stamped=True, measurements=figures)
    events = await context.gateway.inspect(inspection)
    context.snapshots.forget()
    entries = ", ".join(f"{key} = {value}" for key, value in (indexes | findings | figures).items())
    await context.logins.audit(caller, AuditEntry("inspection", form.area, entries))
    return Outcome(events=[for_anyone(event) for event in events])


def entries_of(context: WebContext, given: Mapping[str, object]) -> tuple[dict[str, float], dict[str, str]]:
    """The indexes and the findings. One that is wrong refuses them all."""
    indexes, findings, faults = sort_out(given, context.gateway.monitor.views().models.network)
    if faults:
        raise InputError(joined("list.clauses", faults[:5]))
    return indexes, findings


def check_area(context: WebContext, area: str | None) -> None:
    if area and area not in context.gateway.monitor.views().places.area_names():
        raise InputError(text("http.no_area", area=area))
