"""Faults of the board itself and of its radio, after which a call must still leave."""

from contextlib import suppress

import pytest

from tests.live import Client, wait_until
from tests.servers import HOST, Mosquitto, free_port

NEAR, FAR, STRANGER = "02:00:00:00:00:01", "02:00:00:00:00:02", "02:00:00:00:00:98"


def seconds_to_reset(board, most: float) -> float:
    began = board.now
    with suppress(RuntimeError):
        board.skip(most)
    assert board.has_reset
    return (board.now - began) / 1000


def restart(board) -> None:
    board.power_off()
    board.console.clear()
    board.power_on()


def sounding_node(workshop):
    node = workshop.board("air-3", "--sensors", "", "--gas", "ch4,scale=0.01")
    node.chips["ch4"].registers = {0: 300}
    node.radio.in_range = {}
    node.power_on()
    node.skip_until(lambda: node.levels["siren"])
    return node


def test_no_memory_for_tls_restarts_the_tag_and_its_sos_then_leaves(workshop):
    port = free_port()
    tls = "--broker", f"mqtts://{HOST}:{port}", "--ca", workshop.authority("site")
    tag = workshop.board("w17", *tls, "--sensors", "skin")
    tag.has_memory_for_tls = False
    stem = workshop.folder / "site-broker"
    listener = f"listener {port} {HOST}\ncertfile {stem}.pem\nkeyfile {stem}.key"
    with (
        Mosquitto(workshop.folder / "mosquitto", listener) as broker,
        Client(broker.port, topics=("devices/+/event",)) as gateway,
    ):
        tag.power_on()
        tag.press("sos")
        wait_until(lambda: tag.has_reset or seconds_to_reset(tag, 30))
        assert "link: [Errno 12] ENOMEM\n" in tag.console
        assert gateway.received == []

        tag.has_memory_for_tls = True
        restart(tag)
        gateway.wait_for("devices/w17/event", sos=True)


def test_an_order_and_a_call_outlast_a_restart_for_a_failing_radio(workshop, mosquitto):
    tag = workshop.board("w17", "--sensors", "skin", port=mosquitto.port)
    with Client(mosquitto.port, topics=("devices/+/event",)) as gateway:
        tag.power_on()
        tag.wait_for_line("link: connected")
        gateway.send("w17", {"type": "evacuate", "id": "1"}, "down")
        gateway.wait_for("devices/w17/event", received="1")
        tag.radio.in_range, tag.radio.fault = {}, "Wifi Internal Error"
        tag.press("sos")
        assert seconds_to_reset(tag, 60) < 20

        tag.radio.in_range, tag.radio.fault = {NEAR: -50}, None
        restart(tag)
        gateway.wait_for("devices/w17/event", sos=True)
        assert tag.pulses("buzzer", 8) == 6
        gateway.send("w17", {"type": "all_clear", "id": "2", "ends": "1"}, "down")
        gateway.wait_for("devices/w17/event", received="2")
        tag.skip(3)
        assert tag.pulses("buzzer", 8) == 0


def test_restarts_that_do_not_help_grow_rarer_and_the_siren_resumes_without_its_sensor(workshop):
    node = sounding_node(workshop)
    node.chips["ch4"].plugged, node.radio.fault = False, "Wifi Out of Memory"
    lives = []
    for _ in range(5):
        lives.append(seconds_to_reset(node, 120))
        restart(node)
        node.wait_for(lambda: node.levels["siren"])
        assert node.rises["siren"][0] < 1000

    assert lives[1] > 20 and lives[2] > 40 and 80 < lives[4] < 100


@pytest.mark.parametrize("is_sounding", [True, False])
def test_out_of_range_a_board_restarts_late_and_never_during_an_alarm(workshop, is_sounding):
    node = sounding_node(workshop) if is_sounding else workshop.board("air-3")
    node.radio.in_range = {}
    for chip in node.chips.values():
        chip.plugged = False
    if is_sounding:
        node.skip(930)
        assert node.levels["siren"] and len(node.rises["siren"]) == 1
    else:
        node.power_on()
        assert seconds_to_reset(node, 930) > 900


@pytest.mark.parametrize("is_reflashed", [False, True])
def test_a_crash_restarts_the_board_unless_it_is_being_reflashed(workshop, is_reflashed):
    node = workshop.board("air-3")
    node.chips["sht31"].read = lambda *_: None  # no driver expects that
    node.gets_ctrl_c = is_reflashed
    node.power_on()
    wait_until(lambda: not node.is_running)

    assert "TypeError" in node.console[-1]
    assert (node.has_reset, node.watchdog.timeout) == ((False, 600_000) if is_reflashed else (True, 30_000))


def test_a_radio_that_has_gone_deaf_is_switched_off_and_on(workshop, mosquitto):
    tag = workshop.board("w17", "--sensors", "skin", port=mosquitto.port)
    tag.radio.is_deaf = True
    tag.power_on()
    tag.skip(72)

    assert tag.radio.joined == NEAR


def test_a_hidden_network_is_joined_and_roamed_by_the_sites_list(workshop, mosquitto):
    tag = workshop.board("w17", "--sensors", "skin", port=mosquitto.port)
    tag.radio.is_hidden, tag.radio.neighbours = True, {STRANGER: ""}
    tag.radio.in_range = {"02:00:00:00:00:77": -80}  # which is not listed
    tag.power_on()
    tag.wait_for_line("link: connected")

    tag.radio.in_range |= {NEAR: -70, FAR: -50}
    tag.skip(15)
    tag.skip_until(lambda: tag.radio.joined == FAR)
    assert not any("did not let us in" in line for line in tag.console)  # it never tried the stranger's


def test_a_scan_does_not_hold_up_an_sos(workshop, mosquitto):
    tag = workshop.board("w17", "--sensors", "skin", port=mosquitto.port)
    tag.radio.in_range = {NEAR: -80}
    with Client(mosquitto.port, topics=("devices/+/event",)) as gateway:
        tag.power_on()
        tag.wait_for_line("link: connected")
        tag.radio.scan_ms = 10**7
        tag.skip(16)
        tag.wait_for(lambda: tag.radio.is_scanning)
        tag.press("sos")
        gateway.wait_for("devices/w17/event", sos=True)
        assert tag.radio.is_scanning


def test_with_a_call_waiting_one_scan_follows_another(workshop):
    tag = workshop.board("w17", "--sensors", "skin")
    tag.radio.in_range = {}
    tag.power_on()
    tag.press("sos")
    tag.skip(30)
    before = len(tag.console)
    tag.skip(24)
    assert sum("no access point" in line for line in tag.console[before:]) >= 9
