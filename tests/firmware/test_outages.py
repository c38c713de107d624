"""Nothing is lost or doubled when the link, the broker or the board itself fails."""

import json
from datetime import datetime

from tests.live import Client, wait_until

NEAR, FAR = "02:00:00:00:00:01", "02:00:00:00:00:02"

# When a board skips ten minutes, the gateway's clock must skip them too.
SKIPPING_CLOCK = """
import pathlib, time
real, lead = time.time, pathlib.Path(__file__).with_name("lead")
time.time = lambda: real() + float(lead.read_text())
"""


def skip_gateway_to(folder, lead: float) -> None:
    (folder / "lead.new").write_text(str(lead))
    (folder / "lead.new").replace(folder / "lead")


def seconds(row) -> float:
    return datetime.fromisoformat(row["time"]).timestamp()


def wait_for_all_up_to(gateway, seq: int):
    def rows_if_whole():
        rows = sorted(gateway.export("readings"), key=lambda row: row["seq"])
        return set(range(seq + 1)) <= {row["seq"] for row in rows} and rows[: seq + 1]

    return wait_until(rows_if_whole, lambda: [row["seq"] for row in gateway.export("readings")])


def test_ten_minutes_cut_off_and_a_killed_broker_lose_nothing(workshop, mosquitto, new_gateway, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(SKIPPING_CLOCK)
    skip_gateway_to(tmp_path, 0)
    gateway = new_gateway(broker=mosquitto, env={"PYTHONPATH": str(tmp_path)})
    tag = workshop.board("w17", port=mosquitto.port)
    tag.power_on(ticks_wrap_in=300_000, packet_id=65_530)
    gateway.wait_for_rows("readings", seq=1)

    tag.radio.in_range = {}
    tag.wait_for_line("no access point")
    tag.chips["pulse"].plugged = tag.chips["motion"].plugged = False  # their samples are slow to simulate
    tag.skip(300)
    pressed = tag.now / 1000
    tag.press("sos")
    tag.skip(290)
    tag.chips["pulse"].plugged = tag.chips["motion"].plugged = True
    tag.skip(10)
    skip_gateway_to(tmp_path, tag.skipped / 1000)
    stored_before = len(gateway.export("readings"))
    tag.radio.in_range = {NEAR: -50}
    gateway.wait_for_rows("readings", 100)
    mosquitto.kill()
    tag.wait_for_line("link: [Errno")
    mosquitto.start()

    started, elapsed = tag.powered_at, tag.now // 1000
    rows = wait_for_all_up_to(gateway, elapsed // 2 + 2)
    assert [row["seq"] for row in rows] == list(range(len(rows))) and len(rows) > 300
    sos = gateway.export("readings")[stored_before]
    assert sos["sos"] and abs(seconds(sos) - started - pressed) < 2
    assert len(gateway.export("alerts", kind="sos", state="raised", amended=False)) == 1
    readings = [row for row in rows[1:] if row["seq"] != sos["seq"]]
    errors = [seconds(row) - started - 2 * number for number, row in enumerate(readings, 1)]
    assert max(map(abs, errors)) < 2
    assert all(row["body_temp"] == 34.5 for row in readings)
    assert gateway.export("alerts", kind="clock") == []
    assert "malformed" not in mosquitto.log.read_text() and "protocol error" not in mosquitto.log.read_text()


def test_an_sos_pressed_offline_goes_first_after_a_reboot(workshop, mosquitto, new_gateway):
    gateway = new_gateway(broker=mosquitto)
    tag = workshop.board("w17", "--sensors", "skin", port=mosquitto.port)
    with Client(mosquitto.port, topics=("devices/#",)) as watcher:
        tag.power_on()
        old_boot = watcher.wait_for("devices/w17/down")["boot"]
        gateway.wait_for_rows("readings", seq=1)
        tag.radio.in_range = {}
        pressed = tag.powered_at + tag.now / 1000
        tag.press("sos")
        tag.power_off()
        watcher.received.clear()
        tag.radio.in_range = {NEAR: -50}

        tag.power_on()
        wait_until(lambda: watcher.payloads("devices/w17/up"))
        first = next(got for got in watcher.received if got.topic != "devices/w17/down")

    assert first.topic == "devices/w17/event"
    assert json.loads(first.payload).items() >= {"sos": True, "boot": old_boot}.items()
    [alert] = gateway.wait_for_rows("alerts", kind="sos", state="raised")
    assert abs(seconds(alert) - pressed) < 2
    wait_until(lambda: (tag.flash / "emergencies.json").read_text() == "[]")
    assert len({row["boot"] for row in gateway.export("readings")}) == 2


def test_packet_ids_skip_zero_when_they_wrap(workshop, mosquitto):
    tag = workshop.board("w17", "--sensors", "skin", port=mosquitto.port)
    with Client(mosquitto.port, topics=("devices/#",)) as gateway:
        tag.power_on(packet_id=65_533)  # the subscription takes the next, and each receipt another
        tag.wait_for_line("link: connected")
        for number in "123":
            gateway.send("w17", {"type": "warn", "id": number}, "down")
            gateway.wait_for("devices/w17/event", received=number)

    assert tag.console == ["link: connected\n"]


def test_a_link_that_goes_silent_is_given_up_and_made_again(workshop, relay):
    tag = workshop.board("w17", "--sensors", "skin", port=relay.port)
    tag.power_on()
    tag.wait_for_line("link: connected")

    relay.swallow(b"\0")  # which every packet holds
    tag.skip(90)  # three times what the watchdog allows
    tag.wait_for_line("the broker did not answer", times=2)
    connections = tag.console.count("link: connected\n")
    relay.swallow(None)
    relay.cut()
    tag.skip_until(lambda: tag.console.count("link: connected\n") > connections)


def test_a_tag_roams_and_without_uwb_reports_where_its_access_point_is(workshop, mosquitto):
    tag = workshop.board("w17", "--sensors", "uwb", port=mosquitto.port)
    with Client(mosquitto.port, topics=("devices/#",)) as watcher:

        def wait_for_place(is_right):
            watcher.received.clear()
            readings = lambda: [r for batch in watcher.messages("devices/w17/up") for r in batch]  # noqa: E731
            return tag.skip_until(lambda: [r for r in readings() if is_right(r["position"] or 0)])[0]

        tag.radio.in_range = {NEAR: -50, FAR: -85}
        tag.power_on()
        tag.skip(5)
        wait_for_place(lambda position: abs(position - 312.5) < 1)
        tag.chips["uwb"].plugged = False
        tag.skip(15)
        assert "area" not in wait_for_place(lambda position: position == 100)

        tag.radio.in_range = {NEAR: -80, FAR: -77}
        tag.skip(20)
        assert tag.radio.joined == NEAR
        tag.radio.in_range = {NEAR: -80, FAR: -60}
        tag.skip(20)
        assert wait_for_place(lambda position: position == 400)["area"] == "北 heading"
    assert not any("Errno 16" in line for line in tag.console)  # it waited for the radio to let go


def test_a_tag_turns_from_a_strong_access_point_that_fails_and_stays_away(workshop, mosquitto):
    tag = workshop.board("w17", "--sensors", "skin", port=mosquitto.port)
    tag.radio.in_range, tag.radio.refusing = {NEAR: -50, FAR: -80}, [NEAR]
    tag.power_on()
    tag.skip_until(lambda: tag.radio.joined == FAR, 2)
    tag.wait_for_line("link: connected")
    refusals = sum("did not let us in" in line for line in tag.console)

    for _ in range(12):
        tag.skip(3)
    assert sum("did not let us in" in line for line in tag.console) == refusals


def test_a_tag_that_comes_back_in_range_joins_the_strongest_access_point(workshop, mosquitto):
    tag = workshop.board("w17", "--sensors", "skin", port=mosquitto.port)
    tag.power_on()
    tag.wait_for_line("link: connected")

    tag.radio.in_range = {}
    tag.skip_until(lambda: sum("no access point" in line for line in tag.console) >= 3, 2)
    tag.radio.in_range = {NEAR: -50} | {f"02:00:00:00:01:{number:02}": -85 for number in range(9)}

    tag.skip_until(lambda: tag.console.count("link: connected\n") >= 2)
    assert tag.radio.joined == NEAR
