"""Too much of anything is refused, with a count and one alert, and no emergency is lost with it."""

import json
import socket
import subprocess
import time

import psutil
import pytest

from gateway.config.settings import Settings
from gateway.connectors.native.admission import RESERVE, UNLISTED_AREA, UNLISTED_DEVICE, Admission
from gateway.connectors.native.allowance import EVENT_BURST, Allowance
from gateway.model.readings import Inspection, Reading
from gateway.model.tally import Tally
from gateway.mqtt.wire import Wire
from tests.live import wait_until
from tests.servers import HOST

MEMORY_CAP = 10**9  # bytes


def send_whole(gateway, device, payload):
    url = f"{gateway.broker_url}/tunnel/main/devices/{device}/up"
    subprocess.run(["mosquitto_pub", "-L", url, "-q", "1", "-s"], input=payload, capture_output=True)


def send_from_names(gateway, count):
    """In bulk, as a client library would take longer over it than the gateway does."""
    topics = (b"tunnel/main/devices/invented-%06d/up" % number for number in range(count))
    packets = (bytes([0x30, len(topic) + 10, 0, len(topic)]) + topic + b'{"co":1}' for topic in topics)
    login = b"\x10\x0c\x00\x04MQTT\x04\x02\x00\x00\x00\x00"
    link = socket.create_connection((HOST, gateway.mqtt_port))
    link.sendall(login + b"".join(packets))
    return link


def count_of(gateway, key):
    return json.loads(gateway.get("/healthz")[1]).get(key, 0)


def test_huge_deep_and_countless_input_is_bounded_while_an_sos_alerts(new_gateway, mosquitto):
    gateway = new_gateway(broker=mosquitto)  # this broker passes on a payload of any size
    gateway.process.rlimit(psutil.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    client = gateway.client
    client.send("known", {"position": 40})
    gateway.wait_for_rows("readings", device="known")

    send_whole(gateway, "huge", b'{"fall": true, "log": "' + b"x" * 100_000_000 + b'"}')
    send_whole(gateway, "deep", b'{"log": ' + b"[" * 10_000 + b"]" * 10_000 + b', "sos": true}')
    with send_from_names(gateway, 100_000):
        client.send("known", {"sos": True}, "event")
        assert client.wait_for_alert(kind="sos", device="known")["position"] == 40
        refused = 100_003 - Settings().intake.devices
        wait_until(lambda: count_of(gateway, "refused_devices") == refused, gateway.health)
    client.send("newcomer", {"sos": True}, "event")

    for kind, device in (("fall", "huge"), ("sos", "deep"), ("sos", "newcomer")):
        client.wait_for_alert(kind=kind, device=device)
    assert (count_of(gateway, "refused_size"), count_of(gateway, "refused_nesting")) == (1, 1)
    wait_until(lambda: any("5,000 devices" in alert["message"] for alert in client.alerts(kind="refused")))
    assert len({alert["id"] for alert in client.alerts(kind="refused")}) == 1
    assert len(gateway.log.splitlines()) < 10


def test_a_flood_is_thinned_and_a_backlog_is_not(new_gateway):
    gateway = new_gateway("[intake]\nburst = 1000\nrate = 1")
    client, long_ago = gateway.client, time.time() - 20_000
    gateway.flood("backlog", ({"ts": long_ago + second, "co": 1} for second in range(5000)))
    gateway.flood("stuck", [{"co": 1}] * 5000)
    client.send("stuck", {"sos": True})
    client.publish("devices/jammed/event", [{"sos": True}, {"sos": False}] * 5000)
    client.send("other", {"sos": True}, "event")
    send_whole(gateway, "huge", b" " * 40_000_000)

    for device in ("stuck", "jammed", "other"):
        client.wait_for_alert(kind="sos", device=device)
    assert len(gateway.wait_for_rows("readings", 5000, device="backlog")) == 5000
    assert 1000 <= len(gateway.wait_for_rows("readings", 1000, device="stuck")) < 2000
    assert len(client.alerts(device="jammed", kind="sos")) <= EVENT_BURST
    assert count_of(gateway, "refused_rate") > 10_000
    wait_until(lambda: any("too large" in alert["message"] for alert in client.alerts(kind="refused")))


def reading(device, area=None, **values):
    return Reading(device, 0, 0, values, area=area)


def test_past_the_limit_only_listed_devices_and_calls_for_help_get_in():
    settings = Settings(intake={"devices": 1}, devices={"listed": {}})
    admission = Admission({"known"}, [], lambda name: name == "with-login", Tally())
    quiet = [reading(name, co=1) for name in ("known", "stranger", "listed", "with-login")]
    callers = [reading(f"caller-{number}", "North", sos=True, position=9) for number in range(RESERVE + 50)]

    assert [kept.device for kept in admission.admit(quiet, settings)] == ["known", "listed", "with-login"]
    *named, merged = admission.admit(callers, settings)
    assert named == callers[:RESERVE]
    assert (merged.device, merged.values, merged.area) == (UNLISTED_DEVICE, {"sos": True}, None)


def test_past_the_limit_of_areas_readings_are_still_judged():
    settings, tally = Settings(intake={"areas": 1}, areas={"Pit": {}}), Tally()
    admission = Admission({"w1"}, ["North"], bool, tally)
    items = [reading("w1", area, sos=True) for area in ("North", "Pit", "Invented")]

    kept = admission.admit([*items, Inspection(0, 0, "Invented")], settings)

    assert [item.area for item in kept] == ["North", "Pit", UNLISTED_AREA]
    assert tally.counts["refused_areas"] == 2


def test_a_backlog_is_bounded_too_and_keeps_its_alarms():
    allowance = Allowance.for_readings(Settings(intake={"rate": 1, "burst": 1000, "backlog": 5000}))
    old = [Reading("n1", 0, 3600, {"co": 1})] * 20_000 + [Reading("n1", 0, 3600, {"fire_alarm": True})]

    kept = allowance.thin("n1", old)

    assert 5000 < len(kept) < 5100 and kept[-1] is old[-1]
    assert len(allowance.thin("n1", [reading("n1", co=1)] * 900)) == 900
    assert len(allowance.thin("n2", old[:4000])) == 4000


def test_an_sos_does_not_use_up_the_turn_of_a_fall():
    flood = [reading("w1", sos=True)] * 10 + [reading("w1", fall=True)]

    assert Allowance(rate=1, burst=2).thin("w1", flood) == [*flood[:3], flood[-1]]


@pytest.mark.parametrize("piece", [1, 7, 150, 1000])
def test_the_stream_goes_on_after_a_packet_that_was_cut_short(piece):
    large = b"\x32\xb1\x02\x00\x01a\x00\x09" + b"x" * 300
    stream = b"\x20\x02\x00\x00" + large * 2 + b"\x32\x07\x00\x01b\x00\x0a{}"
    wire = Wire(False, lambda: None, kept=100)
    for start in range(0, len(stream), piece):
        wire.data_received(stream[start : start + piece])

    messages = wire.take()
    assert [(each.topic, each.packet_id) for each in messages] == [("a", b"\0\t")] * 2 + [("b", b"\0\n")]
    assert all(95 <= len(each.payload) <= max(95, piece) for each in messages[:2])
