"""The live event stream."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import suppress
from itertools import groupby
from typing import Annotated

from fastapi import APIRouter, Header, Query, Request
from fastapi.responses import StreamingResponse
from pydantic_core import to_json
from starlette.types import Message, Receive, Scope, Send

from gateway.accounts.roles import Caller
from gateway.accounts.vitals import shown_to
from gateway.model.tasks import give_way
from gateway.model.times import iso
from gateway.model.wording import text
from gateway.monitor.layout.ways import networkx
from gateway.web.context import Anyone, Context, WebContext
from gateway.web.pacing import PIECE
from gateway.web.refusals import HttpError
from gateway.web.routes.login import describe_caller

routes = APIRouter(tags=["stream"])

BEAT_EVERY = 1.0  # s
LIST_EVERY = 0.25  # s, in which one list of the open alerts is sent at most, and one overview
SEND_WITHIN = 30.0  # s, or the client is dropped
MOST_STREAMS_AN_ACCOUNT = 50


class EventStream(StreamingResponse):
    media_type = "text/event-stream"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_in_time(message: Message) -> None:
            async with asyncio.timeout(SEND_WITHIN):
                await send(message)

        context, name = scope["app"].state.context, scope["user"].name
        context.streams.append(name)
        context.gateway.note_open_pages(len(context.streams))
        try:
            with suppress(TimeoutError):
                await super().__call__(scope, receive, send_in_time)
        finally:
            context.streams.remove(name)
            context.gateway.note_open_pages(len(context.streams))


@routes.get("/events", response_class=EventStream)
async def events(
    request: Request,
    context: Context,
    caller: Anyone,
    overview: Annotated[bool, Query(description="Also send `me`, `alerts` and `overview`.")] = False,
    after: Annotated[str | None, Query(description="For a client that cannot set Last-Event-ID.")] = None,
    last_event_id: Annotated[str | None, Header()] = None,
) -> EventStream:
    """Server-sent events: each `alert` as it happens, and a `heartbeat` each second."""
    if context.streams.count(caller.name) >= MOST_STREAMS_AN_ACCOUNT:
        raise HttpError(429, text("http.too_many_streams", count=MOST_STREAMS_AN_ACCOUNT))
    if overview and not context.streams:
        # Or the first rescue sheet would hold the loop while this is imported.
        asyncio.get_running_loop().run_in_executor(None, networkx)
    resume = last_event_id or after
    place = context.feed.place_of(resume) if resume else context.feed.newest
    messages = _messages(context, lambda: context.credentials.identify(request), place, overview)
    return EventStream(messages, headers={"X-Accel-Buffering": "no"})


async def _messages(
    context: WebContext, identify: Callable[[], Caller | None], place: int, with_overview: bool
) -> AsyncIterator[bytes]:
    feed, snapshots = context.feed, context.snapshots
    next_beat = next_list = 0.0
    listed = shown = known = b""
    yield b"retry: 1000\n\n"
    coming = _await_overview(context, shown) if with_overview else None
    try:
        if coming:
            await coming
        while not context.is_closing:
            await give_way()
            if (caller := identify()) is None:
                yield _message("logout", b"{}")
                return
            events, place = await feed.after(place)
            parts = [
                _message("alert", to_json(shown_to(caller, event)), feed.id_of(at)) for at, event in events
            ]
            if with_overview and (current := to_json(describe_caller(caller))) != known:
                parts.append(_message("me", known := current))
            now = time.monotonic()
            # A list must never be overtaken by the older events of a client that is catching up.
            is_list_due = with_overview and place >= feed.newest and now >= next_list
            if is_list_due and (current := snapshots.alerts_for(caller).json) != listed:
                next_list = (now // LIST_EVERY + 1) * LIST_EVERY  # the same for all streams, so they share it
                parts += _long_message("alerts", listed := current)
            if coming and coming.done():
                parts += _long_message("overview", shown := coming.result())
                coming = _await_overview(context, shown)
            if now >= next_beat:
                next_beat = now + BEAT_EVERY
                parts.append(_message("heartbeat", _heartbeat(context), feed.id_of(place)))
            for part in _joined(parts):
                yield part
            next_look = next_list if next_list > now else now + LIST_EVERY
            await feed.wait(place, 0 if coming and coming.done() else next_look - time.monotonic())
    finally:
        if coming:
            coming.cancel()


def _await_overview(context: WebContext, shown: bytes) -> asyncio.Task[bytes]:
    """Apart from the stream, so that no alert waits while it is being made."""

    async def following() -> bytes:
        await asyncio.sleep(LIST_EVERY if shown else 0)
        current = await context.snapshots.overview.after(shown)
        context.feed.wake()
        return current

    return asyncio.create_task(following())


def _heartbeat(context: WebContext) -> bytes:
    deaf_for = round(context.gateway.clocks.deaf_for, 1)
    return to_json({"time": iso(time.time()), "listening": context.gateway.is_healthy, "deaf_for": deaf_for})


def _message(name: str, data: bytes, event_id: str | None = None) -> bytes:
    head = f"event: {name}\nid: {event_id}\n" if event_id else f"event: {name}\n"
    return b"%sdata: %s\n\n" % (head.encode(), data)


def _long_message(name: str, data: bytes) -> list[bytes]:
    return [f"event: {name}\ndata: ".encode(), data, b"\n\n"]


def _joined(parts: list[bytes]) -> Iterator[bytes]:
    """A long part may have a megabyte. It stays alone, and so is not copied for each page."""
    for _, some in groupby(parts, lambda part: len(part) > PIECE):
        yield b"".join(some)
