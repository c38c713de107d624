"""The live event stream, and the server's life."""

import asyncio
import re
import sys
from collections import deque
from contextlib import closing
from types import SimpleNamespace

import psutil

from gateway.model.changes import Changes, Entry
from gateway.model.events import AlertEvent
from gateway.store.writer import Writer
from gateway.web.feed import EventFeed
from gateway.web.routes.stream import EventStream
from tests.live import COMMAND, PATIENCE, matching, wait_until
from tests.servers import HOST, free_port
from tests.web.client import User, add_account, first


def press(gateway, device):
    gateway.client.send(device, {"sos": True}, "event")
    gateway.wait_for_rows("alerts", device=device)


def devices_until_heartbeat(stream):
    seen = []
    for message in stream:
        if message["event"] == "heartbeat":
            return seen, message["id"]
        seen.append(message["data"]["device"])
    raise AssertionError("the stream ended")


def test_a_client_that_returns_misses_nothing_also_after_a_crash(gateway):
    user = User(gateway, add_account(gateway, "wall", "viewer"))
    press(gateway, "before")
    with user.events(overview=True) as stream:
        assert [alert["device"] for alert in first(stream, "alerts")["data"]["alerts"]] == ["before"]
        assert first(stream, "overview")["data"]["system"]["listening"]
        press(gateway, "live")
        live = first(stream, "alert")
        assert live["data"]["device"] == "live"
        assert matching(first(stream, "alerts")["data"]["alerts"], device="live")

    press(gateway, "away")
    with user.events(live["id"]) as stream:
        seen, place = devices_until_heartbeat(stream)
    assert seen == ["away"]

    press(gateway, "before the crash")
    gateway.kill()
    gateway.start()
    gateway.client.wait_until_subscribed()
    press(gateway, "after the crash")
    with user.events(place) as stream:
        seen = []
        while "after the crash" not in seen:
            seen += devices_until_heartbeat(stream)[0]
        assert seen[-2:] == ["before the crash", "after the crash"]
        assert gateway.stop() == 0
        assert {message["event"] for message in stream} <= {"heartbeat"}
    assert "Traceback" not in gateway.log


def event(number):
    fields = {"time": "", "site": "main", "state": "raised", "category": "emergency", "kind": "sos"}
    return AlertEvent(id=f"{number}", revision=1, severity="critical", message="", action="", **fields)


def feed_on(folder, at_hand):
    gateway = SimpleNamespace(folder=folder, announced=deque(maxlen=at_hand), watchers=[])
    return EventFeed(gateway), gateway.announced


async def ids_after(feed, place):
    ids = []
    while place < feed.newest:
        events, place = await feed.after(place)
        ids += [found.id for _, found in events]
    return ids


async def test_a_client_far_behind_catches_up_from_the_record(tmp_path):
    numbers = range(2, 1002, 2)
    with closing(Writer(tmp_path)) as writer:
        feed, announced = feed_on(tmp_path, at_hand=10)
        announced.extend((number, event(number)) for number in numbers)
        writer.commit(
            Changes(entries=[Entry(n, 0, "alert", event(n).model_dump_json()) for n in numbers[:-5]])
        )
    assert await ids_after(feed, 0) == [str(number) for number in numbers]


async def test_a_number_that_a_crash_frees_is_not_skipped(tmp_path):
    Writer(tmp_path).close()
    crashed, announced = feed_on(tmp_path, at_hand=10)
    announced.append((1, event("never stored")))
    restarted, announced = feed_on(tmp_path, at_hand=10)
    announced.append((1, event("new")))
    assert await ids_after(restarted, restarted.place_of(crashed.id_of(1))) == ["new"]


async def test_a_client_that_takes_nothing_is_dropped(monkeypatch):
    monkeypatch.setattr("gateway.web.routes.stream.SEND_WITHIN", 0.01)
    counts = []
    context = SimpleNamespace(streams=[], gateway=SimpleNamespace(note_open_pages=counts.append))
    scope = {
        "type": "http",
        "app": SimpleNamespace(state=SimpleNamespace(context=context)),
        "user": SimpleNamespace(name="x"),
    }

    async def stalled(*_):
        await asyncio.Future()

    await asyncio.wait_for(EventStream([b"data"])(scope, stalled, stalled), PATIENCE)
    assert (context.streams, counts) == ([], [1, 0])


def test_the_process_ends_when_its_http_server_fails(new_gateway):
    gateway = new_gateway(start=False)
    fault = "import uvicorn; uvicorn.Server.on_tick = None; from gateway.cli.main import main; main()"
    gateway.command[: len(COMMAND)] = [sys.executable, "-c", fault]
    gateway.start(wait=False)
    assert gateway.process.wait(PATIENCE) == 1
    assert "not callable" in gateway.log


def test_the_demo_prints_links_that_open_signed_in(tmp_path):
    port, log = free_port(), tmp_path / "log"
    options = ["--data", tmp_path / "data", "--http", f"{HOST}:{port}", "--mqtt", f"{HOST}:{free_port()}"]
    with log.open("w") as output:
        demo = psutil.Popen([*COMMAND, "demo", *options], stdout=output, stderr=output)
    try:
        link = wait_until(lambda: re.search(r"operator (http\S+)\n", log.read_text()), log.read_text)[1]
        browser = User(SimpleNamespace(http_port=port))
        browser.get(f"{link}x")
        assert browser.get("/api/me").status_code == 401
        assert browser.get(link).headers["Location"] == "/"
        assert browser.read("me")["role"] == "operator"
        assert "no account yet" in browser.log_in("demo operator", "").text
    finally:
        demo.terminate()
        demo.wait(PATIENCE)
