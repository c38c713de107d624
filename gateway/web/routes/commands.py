"""People's commands, and the roster as a file."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field, ValidationError
from pydantic_core import from_json

from gateway.accounts.audit import AuditEntry
from gateway.accounts.roles import Caller
from gateway.accounts.vitals import shown_to
from gateway.model.commands import Person, Refused
from gateway.model.errors import InputError, explain
from gateway.model.events import AlertEvent
from gateway.model.wording import Text, Words, text
from gateway.monitor.command import Command
from gateway.monitor.discovery import command_parser
from gateway.monitor.operations.people import SetRoster
from gateway.monitor.roster import PERSON, TAG
from gateway.tables.roster import read_roster
from gateway.web.context import Context, Operator, WebContext, forbid
from gateway.web.pacing import long_answer
from gateway.web.refusals import language_of
from gateway.web.uploads import FILE_BODY, renamed, uploaded

routes = APIRouter(tags=["commands"])

# The route reads the body itself, so FastAPI must be told of it.
COMMAND_BODY = {"application/json": {"schema": {"$ref": "#/components/schemas/Command"}}}


class Outcome(BaseModel):
    events: list[AlertEvent]
    summary: str | None = Field(default=None, description="What was done, where no event says so.")


class RosterOutcome(BaseModel):
    people: int
    notices: list[str]


@routes.post("/commands", openapi_extra={"requestBody": {"required": True, "content": COMMAND_BODY}})
async def act(request: Request, context: Context, caller: Operator) -> Outcome:
    """Carry out one command, and give the alert events that it caused. `by` is whoever is logged in."""
    try:
        given = from_json(await request.body())
    except ValueError:
        raise InputError(text("invalid.json")) from None
    if isinstance(given, dict) and not caller.is_local:
        given["by"] = caller.name
    try:
        command = command_parser().validate_python(given)
    except ValidationError as error:
        raise InputError(explain(error)) from None
    if command.is_medical and not caller.may_annul:
        raise await forbid(request, context, caller, text("exposure.medic_only"))
    if command.is_administrative and not caller.may_update:
        raise await forbid(request, context, caller, text("http.admin_only"))
    events, summary = await _carry_out(context, caller, command)
    return Outcome(events=events, summary=summary.render(language_of(request)) if summary else None)


@routes.get("/roster", response_model=list[Person])
async def roster(context: Context, _: Operator) -> Response:
    """It holds birthdays and phones, so a viewer cannot read it."""
    return await long_answer(context.gateway.monitor.views().people.roster())


@routes.post("/roster", openapi_extra=FILE_BODY)
async def upload_roster(
    request: Request,
    context: Context,
    caller: Operator,
    name: Annotated[str, Query(max_length=200, description="What messages call the file.")] = "the roster",
) -> RosterOutcome:
    """Replace the roster. The body is a CSV or xlsx file."""
    content = await request.body()
    async with context.long_work:
        command, notices = await asyncio.to_thread(_read_upload, content, name)
    await _carry_out(context, caller, command.model_copy(update={"by": caller.name}))
    language = language_of(request)
    return RosterOutcome(people=len(command.people), notices=[notice.render(language) for notice in notices])


async def _carry_out(
    context: WebContext, caller: Caller, command: Command
) -> tuple[list[AlertEvent], Text | None]:
    """The command comes first: no evacuation waits for the audit trail."""
    actor = Caller(command.by, caller.role, caller.address)
    entry = AuditEntry(command.do, *_describe(context, command), people=_concerned(context, command))
    try:
        summary = context.gateway.monitor.summary_of(command)
        events = await context.gateway.act(command)
    except Refused as refusal:
        await context.logins.audit(actor, entry._replace(detail=text("audit.refused", why=refusal.message)))
        raise
    context.snapshots.forget()
    await context.logins.audit(actor, entry)
    return [shown_to(caller, event) for event in events], summary


def _describe(context: WebContext, command: Command) -> tuple[str | None, Words]:
    """The audit trail's subject and detail. A key is replaced by the id and the name."""
    if isinstance(command, SetRoster):
        return None, text("audit.roster", count=len(command.people))
    given = dict(command)
    subject = next(
        (given[key] for key in ("alert", "who", "tag", "device", "name", "area") if given.get(key)), None
    )
    if (given.get("who") or "").startswith((PERSON, TAG)):
        line = context.gateway.monitor.views().people.line(given["who"])
        if line.id or line.tag:
            subject, command = line.id or line.tag, command.model_copy(update={"who": line.name or line.tag})
    left_out = {"by", "do"}
    if start := given.get("alert"):
        # An admin reads the trail, and a note may tell a health alert's reason. Its own history keeps it.
        meant = _alerts_meant(context, start)
        if not meant or any(event.category == "health" for event in meant):
            left_out |= {"note", "outcome"}
    return subject, command.model_dump_json(exclude=left_out, exclude_defaults=True)


def _alerts_meant(context: WebContext, start: str) -> list[AlertEvent]:
    listed = context.gateway.monitor.alerts()
    return [
        event for event in listed["alerts"] + listed["unseen"] if event.id.startswith(start.strip().lower())
    ]


def _concerned(context: WebContext, command: Command) -> str | None:
    """The names behind a command's ids, tags and alert, by which the trail is searched."""
    if isinstance(command, SetRoster):
        return None
    given = dict(command)
    whom = [*given.get("people", ()), *filter(None, map(given.get, ("who", "tag", "device")))]
    names = context.gateway.monitor.views().people.names_of(whom)
    if start := given.get("alert"):
        names += [name for event in _alerts_meant(context, start) for name in event.names]
    return ", ".join(dict.fromkeys(names)) or None


def _read_upload(content: bytes, name: str) -> tuple[SetRoster, list[Text]]:
    with uploaded(content, name) as path:
        command, notices = read_roster(path)
    return command, renamed(notices, str(path), name)
