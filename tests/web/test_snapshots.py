"""What is made once for all pages, and sent to them in pieces."""

import asyncio
import json

import pytest

from gateway.model import tasks
from gateway.model.steps import map_in_steps
from gateway.web.pacing import PIECE, Pacing
from gateway.web.snapshots import Snapshot


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setattr(tasks, "STEP", 0)
    monkeypatch.setattr("gateway.web.snapshots.FRESH_FOR", 3600)
    return Site()


class Site:
    def __init__(self):
        self.state, self.makings, self.has_begun = "before", 0, asyncio.Event()
        self.snapshot = Snapshot(self._make)

    def command(self):
        self.state = "after"
        self.snapshot.forget()

    def _make(self):
        self.makings += 1
        self.has_begun.set()
        return map_in_steps(str, [self.state] * 5)


async def test_ten_pages_share_one_making(site):
    made = await asyncio.gather(*(site.snapshot.get() for _ in range(10)))
    assert site.makings == 1 and {each.json for each in made} == {
        json.dumps(["before"] * 5).replace(" ", "").encode()
    }


async def test_a_request_after_a_command_shows_it_though_a_making_was_under_way(site):
    early = asyncio.create_task(site.snapshot.get())
    await site.has_begun.wait()
    site.command()
    assert (await site.snapshot.get()).content[0] == "after"
    assert (await early).content[0] == "before"


async def test_a_page_that_closes_leaves_the_others_their_snapshot(site):
    closing, staying = (asyncio.create_task(site.snapshot.get()) for _ in range(2))
    await site.has_begun.wait()
    closing.cancel()
    assert (await staying).content == ["before"] * 5


async def test_a_stream_gets_the_next_one_as_soon_as_a_command_has_been_given(site):
    coming = asyncio.create_task(site.snapshot.after((await site.snapshot.get()).json))
    await asyncio.sleep(0)
    site.command()
    assert b"after" in await coming


@pytest.mark.parametrize("size", [0, PIECE, PIECE + 1, 3 * PIECE])
@pytest.mark.parametrize("is_stream", [False, True])
async def test_a_long_answer_arrives_whole(size, is_stream):
    body, sent = (bytes(range(251)) * 4000)[:size], asyncio.Queue()

    async def app(_scope, _receive, send):
        await send({"type": "http.response.body", "body": body, "more_body": is_stream})

    await Pacing(app)({}, None, sent.put)
    pieces = [sent.get_nowait() for _ in range(sent.qsize())]
    assert b"".join(each["body"] for each in pieces) == body
    assert max(len(each["body"]) for each in pieces) <= PIECE
    assert [each["more_body"] for each in pieces] == [True] * (len(pieces) - 1) + [is_stream]
