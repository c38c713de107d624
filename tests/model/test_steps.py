"""Long work in steps, and the turn that an emergency gets between them."""

import asyncio
import socket

import pytest
from pydantic import BaseModel
from pydantic_core import to_json

from gateway.model import tasks
from gateway.model.steps import at_once, empty_in_steps, json_in_steps, map_in_steps, rows_of
from gateway.model.tasks import in_steps


class Sheet(BaseModel):
    name: str | None
    rows: list["Sheet"] = []
    counts: dict[str, float] = {}


SHEET = Sheet(
    name='李 "Li"', rows=[Sheet(name=None), Sheet(name="b", rows=[Sheet(name="c")])], counts={"a": 1}
)


@pytest.mark.parametrize(
    "content", [SHEET, SHEET.rows, dict(SHEET), {1: {None: [SHEET], 2: {}}}, [], {}, None]
)
def test_json_in_steps_is_the_same_json(content):
    assert at_once(json_in_steps(content)) == to_json(content)


@pytest.mark.parametrize("overdue_after", [1e9, -1e9])
@pytest.mark.parametrize("jobs", [1, 10])
async def test_a_message_waits_for_no_further_step_however_many_are_at_work(jobs, overdue_after, monkeypatch):
    monkeypatch.setattr(tasks, "STEP", 0)
    monkeypatch.setattr(tasks, "OVERDUE_AFTER", overdue_after)
    ours, theirs = socket.socketpair()
    reader, writer = await asyncio.open_connection(sock=ours)
    story = []

    def step(_):
        story.append("step")
        theirs.send(b"!")

    async def listen():
        while await reader.read(100):
            story.append("heard")

    listening = asyncio.create_task(listen())
    await asyncio.gather(*(in_steps(map_in_steps(step, range(5))) for _ in range(jobs)))
    theirs.close()
    await listening
    writer.close()
    assert story == ["step", "heard"] * 5 * jobs


def test_freeing_in_steps_leaves_whoever_still_has_the_content_all_of_it():
    rows = rows_of(SHEET)
    at_once(empty_in_steps(rows))
    assert (rows, len(SHEET.rows), SHEET.counts) == ([], 2, {"a": 1})


async def test_overdue_work_takes_many_steps_in_a_turn(monkeypatch):
    monkeypatch.setattr(tasks, "STEP", 0)
    monkeypatch.setattr(tasks, "OVERDUE_AFTER", -1e9)
    story = []
    await asyncio.gather(*(in_steps(map_in_steps(story.append, letters)) for letters in ("abc", "xyz")))
    assert "".join(story) == "abcxyz"


async def test_readings_get_every_other_step_however_many_views_are_made(monkeypatch):
    monkeypatch.setattr(tasks, "STEP", 0)
    story = []

    async def judge():
        for _ in range(10):
            await tasks.give_way()
            story.append("r")

    await asyncio.gather(judge(), *(in_steps(map_in_steps(story.append, "vvv")) for _ in range(10)))
    assert "".join(story).startswith("rv" * 10)
