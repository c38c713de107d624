"""What the wearer feels and the node sounds, and how a device bears its own faults."""

import json

import pytest

from simulators.chips import movement
from tests.live import Client, wait_until


@pytest.fixture
def gateway(mosquitto):
    """Stands in for it, and so confirms only when told to."""
    with Client(mosquitto.port, topics=("devices/+/up", "devices/+/event")) as client:
        yield client


def waiting(board):
    path = board.flash / "emergencies.json"
    return json.loads(path.read_text()) if path.exists() else []


def test_each_order_has_its_pattern_until_it_is_answered_or_ended(workshop, mosquitto, gateway):
    tag = workshop.board("w17", "--sensors", "skin", port=mosquitto.port)
    tag.power_on()

    def order(**message):
        gateway.received.clear()
        repeat = lambda: gateway.send("w17", message, "down")  # noqa: E731
        wait_until(lambda: repeat() or gateway.messages("devices/w17/event", received=message["id"]))
        tag.skip(3)

    order(type="warn", id="a", kind="battery", severity="warning")
    assert tag.pulses("buzzer", 12) in (7, 8, 9)
    order(type="evacuate", id="b")
    assert tag.pulses("buzzer", 24) in (17, 18, 19)
    for nonsense in (b"", b"[1]", b"\xff{", b'{"type": "confirm", "boot": 1, "seq": 5}', b"[" * 100_000):
        gateway.send("w17", nonsense, "down")
    order(type="all_clear", id="a-clear", ends="a")
    assert tag.pulses("buzzer", 24) in (17, 18, 19)

    tag.press("ok")
    gateway.wait_for("devices/w17/event", answered="b")
    assert tag.pulses("buzzer", 12) == 0 and tag.pulses("led", 12) in (8, 9, 10)
    order(type="evacuate", id="b")  # as if the answer had been lost
    gateway.wait_for("devices/w17/event", answered="b")
    assert tag.pulses("buzzer", 12) == 0
    order(
        type="evacuate", id="b", given=1_798_877_703_120
    )  # as when the wearer goes back in, or another takes the tag
    assert tag.pulses("buzzer", 12) in (8, 9, 10)
    assert gateway.messages("devices/w17/event", answered="b") == []
    tag.press("ok")
    before = len(tag.rises["buzzer"])
    order(type="all_clear", id="b")
    tag.skip(12)
    assert len(tag.rises["buzzer"]) == before + 1

    order(type="evacuate", id="c", drill=True)
    assert tag.pulses("buzzer", 24) in (17, 18, 19)
    order(type="warn", id="d", kind="gas", severity="warning")
    assert tag.pulses("buzzer", 60) in range(39, 43)  # the drill, with 45, gives way


def test_the_wearer_can_tell_a_broker_alone_from_the_gateway(workshop, mosquitto, gateway):
    tag = workshop.board("w17", "--sensors", "pulse,skin,motion,uwb,battery", port=mosquitto.port)
    tag.power_on()
    boot = gateway.wait_for("devices/w17/event", seq=0)["boot"]
    ranges = [[0, 0], *([seq, seq] for seq in range(100_000, 100_126, 2))]  # as many as ever come
    gateway.send("w17", {"type": "confirm", "boot": boot, "seq": ranges, "now": 1798877703120}, "down")
    [[reading, *_], *_] = wait_until(lambda: gateway.messages("devices/w17/up"))

    assert 0 <= reading["ts"] - 1798877703120 + 2000 < 60_000 and type(reading["ts"]) is int
    assert tag.pulses("vibration", 15) == 0
    tag.skip(20)
    assert tag.pulses("vibration", 30) == 1


def test_a_fall_can_be_cancelled_but_not_by_a_reboot(workshop, mosquitto, gateway):
    tag = workshop.board("w17", "--sensors", "motion", "--fall-cancel", 60, port=mosquitto.port)
    tag.power_on()

    def fall():
        tag.chips["motion"].source.do(movement.standing())
        tag.skip(10)
        tag.chips["motion"].source.do(movement.falling())
        wait_until(lambda: tag.skip(1) or any(message["fall"] for message in waiting(tag)))

    fall()
    assert tag.pulses("buzzer", 4) >= 9
    tag.press("ok")
    gateway.wait_for("devices/w17/event", fall=False)
    fall()
    assert gateway.messages("devices/w17/event", fall=True) == []

    tag.power_off()
    tag.power_on()
    gateway.wait_for("devices/w17/event", fall=True)


def test_a_knock_is_no_sos_and_a_jammed_button_is_one(workshop):
    tag = workshop.board("w17", "--sensors", "skin")
    (tag.flash / "emergencies.json").write_text('[{"sos": tr')
    tag.radio.in_range = {}
    tag.power_on()
    tag.pressed.add("sos")
    tag.skip(60)
    tag.pressed.clear()
    tag.skip(1)
    tag.press("sos", 0.2)

    assert [message["sos"] for message in waiting(tag)] == [True]


def test_a_failed_sensor_is_null_while_the_rest_run_and_then_recovers(workshop, mosquitto, gateway):
    tag = workshop.board("w17", "--sensors", "skin,motion", port=mosquitto.port)
    tag.power_on()

    def wait_for_reading(body_temp):
        def found():
            tag.skip(1)
            readings = [batch[-1] for batch in gateway.messages("devices/w17/up")]
            return [r for r in readings if r["body_temp"] == body_temp and r["motion"] is not None]

        wait_until(found, lambda: gateway.payloads("#"))

    wait_for_reading(34.5)
    tag.chips["skin"].plugged = False
    wait_for_reading(None)
    tag.skip(60)
    tag.chips["skin"].celsius = 35.25
    tag.chips["skin"].plugged = True
    wait_for_reading(35.25)


def test_one_stuck_task_starves_the_watchdog(workshop):
    node = workshop.board("air-3")
    node.radio.in_range = {}
    node.power_on()
    node.skip(120)

    node.radio.scan = lambda: None  # to the firmware, a scan that never returns
    with pytest.raises(RuntimeError, match="the watchdog bit"):
        node.skip(60)


def test_the_node_sounds_the_sites_gas_limits_with_no_network(workshop):
    workshop.config.write_text(f"{workshop.config.read_text()}[limits.ch4]\nwarning = 0.3\nclear_after = 20")
    node = workshop.board("air-3", "--gas", "ch4,scale=0.01", "--gas", "o2,unit=2,scale=0.1")
    node.radio.in_range = {}
    node.chips["o2"].registers = {0: 209}
    node.power_on()

    def siren_after(seconds, **gases):
        for key, raw in gases.items():
            node.chips[key].registers = {0: raw}
        node.skip(seconds)
        rises = node.pulses("siren", 8)
        return "pulsing" if rises else "steady" if node.levels["siren"] else "off"

    node.skip(2)
    assert node.pulses("led", 10) in (5, 6, 7)  # the 0 of a warming transmitter is no clean air
    assert siren_after(3, ch4=29) == "off"
    assert siren_after(3, ch4=31) == "pulsing"
    assert siren_after(3, ch4=101) == "steady"
    node.chips["ch4"].plugged = False
    assert siren_after(30) == "steady"
    node.chips["ch4"].plugged = True
    assert siren_after(30, ch4=27) == "pulsing"
    assert siren_after(3, ch4=10) == "pulsing"
    assert siren_after(12) == "off"
    assert siren_after(3, o2=175) == "steady"
