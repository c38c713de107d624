"""What a device under MicroPython does with good packages and bad ones."""

import random
from base64 import b64decode
from contextlib import ExitStack
from dataclasses import replace

import pytest

from firmware.node.limits import Level, take_over
from firmware.update.offer import is_signed
from gateway.provisioning.bundle import loader
from gateway.provisioning.packages import Package, code_package
from gateway.provisioning.signing import SigningKey
from simulators.board.power_cuts import FlashChip
from simulators.board.process import ACCESS_POINT
from simulators.chips import movement
from tests.firmware.cuts import come_back, record_changes
from tests.firmware.updating import CRASHES, HANGS, IS_DEAF, WORKS, Depot, compiled, flash_by_usb

CO = {"quantity": "co", "level": 30, "critical": False, "below": False, "margin": 2}
CO |= {"hold_ms": 5000, "clear_after_ms": 10_000}


@pytest.fixture
def new_depot(workshop, mosquitto):
    with ExitStack() as stack:
        yield lambda name, *options, **more: stack.enter_context(
            Depot(workshop, mosquitto.port, name, *options, **more)
        )


@pytest.fixture
def depot(new_depot):
    made = new_depot("w17", "--sensors", "skin")
    made.power_on()
    return made


def test_a_flashed_tag_is_current_and_refuses_each_bad_package_with_its_reason(depot, tmp_path):
    running = {"code": code_package(compiled()).id, "settings": depot.settings().id}
    assert depot.report()["running"] == running
    good, code = depot.settings(access_points={}), depot.code(*WORKS)
    offer = depot.sign(good)

    assert depot.refusal(depot.sign(good, key=SigningKey(tmp_path / "other site"))) == "signature"
    assert depot.refusal(offer | {"terms": offer["terms"].replace('"asked": 0', '"asked": 1')}) == "signature"
    assert depot.refusal(offer | {"terms": None}) == "invalid"
    assert depot.refusal(depot.sign(good, topic="tunnel/main/devices/w18")) == "other_device"
    assert depot.refusal(depot.sign(replace(code, mpy=7))) == "version"
    assert depot.refusal(depot.sign(replace(code, room=2_000_000))) == "too_large"
    depot.tell(offer | {"id": "no id"})  # in a report, it would spoil the whole for the gateway
    assert not depot.heard("fetch")
    for data in (good.data[:-1], good.data.replace(b"levels", b"LEVELS"), good.data + b"\n"):
        depot.stock[good.id] = AsIf(good, data)
        assert depot.refusal(offer) == "damaged"
    for bad in (
        Package("settings", b"\xff{", 1),
        depot.settings(place_keys="", access_points={}),
        depot.settings(levels=[CO]),  # a tag does not measure it
        depot.settings(access_points={ACCESS_POINT: {"position": "far"}}),
        Package("code", b"1 ../main.py\nx", 1, code.mpy),
        Package("code", b"9 start.mpy\nx", 1, code.mpy),
    ):
        assert depot.refusal(depot.sign(bad)) == "invalid"
    assert depot.report()["running"] == running and depot.heard("position")[-1]["position"] == 100

    depot.stock[good.id] = good
    depot.deliver(good)
    depot.deliver(depot.settings())
    assert depot.refusal(offer) == "stale"
    assert "ignored a message" in "".join(depot.board.console)


class AsIf:
    """Other bytes, sent under a package's id."""

    def __init__(self, package, data):
        self.piece = lambda start: replace(package, data=data).piece(start) | {"id": package.id}


def test_a_flash_that_fills_up_is_emptied_again(new_depot):
    depot = new_depot("w17", "--sensors", "skin", flash_bytes=450_000)
    before, code = depot.chip.files(), depot.code(*WORKS)
    depot.power_on()
    assert depot.refusal(depot.sign(code)) == "too_large"
    depot.tell(depot.sign(replace(code, room=0)))
    depot.report(lambda report: report.get("refused", {}).get("why") == "flash")
    depot.board.power_off()
    assert depot.chip.files() == before


def test_no_altered_signature_passes(tmp_path):
    key, chance = SigningKey(tmp_path), random.Random(1)
    offer = key.offer(Package("settings", b"", 0), "topic", "challenge")
    terms, signature = offer["terms"].encode(), b64decode(offer["signature"])
    assert is_signed(terms, signature, key.public)
    for bit in chance.sample(range(2048), 50):
        assert not is_signed(terms, (int.from_bytes(signature) ^ 1 << bit).to_bytes(256), key.public)
    for other in (b"", bytes(256), b"\0" + signature, signature[1:]):
        assert not is_signed(terms, other, key.public)


def test_new_settings_hold_at_once_and_after_a_reboot_and_waiting_readings_keep_their_place(depot):
    def places():
        return {row["seq"]: (row.get("area"), row.get("position")) for row in depot.heard("body_temp")}

    def move(place):
        depot.deliver(depot.settings(access_points={ACCESS_POINT: place}, place_keys=sorted(place)))
        wanted = place.get("area"), place.get("position")
        depot.board.skip_until(lambda: wanted in places().values())

    depot.report()
    depot.confirms = False  # so the readings wait, and are sent again
    for place in ({"area": "west", "position": 5}, {"area": "北"}, {"area": "east", "position": 7}):
        move(place)
    first_sent, count = places(), len(depot.heard("body_temp"))
    depot.confirms = True
    depot.board.radio.joined = None
    depot.board.wait_for_line("link: ", times=2)
    depot.board.skip(3)
    depot.board.wait_for(
        lambda: {row["seq"] for row in depot.heard("body_temp")[count:]} >= {max(first_sent)}
    )
    again = {row["seq"] for row in depot.heard("body_temp")[count:]}
    assert {first_sent[seq][0] for seq in again & set(first_sent)} >= {"west", "北", "east"}
    assert places().items() >= first_sent.items()

    depot.power_on()
    depot.board.skip_until(lambda: ("east", 7) in places().values())


def test_a_siren_sounds_on_through_new_limits_until_they_find_the_air_sound(new_depot):
    depot = new_depot("air-3", "--gas", "co,warm_up_s=0")
    node, critical = depot.board, CO | {"critical": True}
    node.chips["co"].registers = {0: 20}
    depot.power_on()
    depot.deliver(depot.settings(levels=[critical | {"level": 15, "hold_ms": 0}]))
    node.wait_for(lambda: node.levels["siren"])

    depot.deliver(depot.settings(levels=[critical | {"level": 18}]))
    node.skip(20)
    assert node.levels["siren"] and len(node.rises["siren"]) == 1
    depot.deliver(depot.settings(levels=[critical]))
    node.skip(12)
    assert not node.levels["siren"]


@pytest.mark.parametrize(
    ("new", "value", "is_reached"),
    [
        ([CO], 40, True),
        ([CO | {"level": 50}], 40, True),  # until `clear_after_ms` has passed
        ([CO | {"critical": True, "level": 35}], 40, True),
        ([CO | {"critical": True, "level": 100}], 40, False),
        ([CO | {"critical": True, "level": 100}], None, True),
        ([CO | {"quantity": "ch4"}], 40, False),
    ],
)
def test_a_reached_level_passes_to_the_new_ones_of_its_gas(new, value, is_reached):
    old = Level(CO)
    old.is_reached = True
    assert [level.is_reached for level in take_over([old], new, {"co": value})] == [is_reached]


def test_calls_and_orders_pass_a_download_and_hold_up_the_restart(new_depot):
    depot = new_depot("w17", "--sensors", "motion", "--fall-cancel", 60)
    tag, code = depot.board, depot.code(*WORKS)
    install = {"type": "install", "id": code.id}
    depot.power_on()
    depot.stops_at = 20_480
    depot.tell(depot.sign(code))
    depot.tell(install)  # too early, and not remembered
    depot.tell({"type": "evacuate", "id": "e1"})
    tag.press("sos")
    tag.wait_for(lambda: depot.heard("sos") and depot.heard("received") and tag.rises["buzzer"])
    tag.wait_for(lambda: depot.heard("fetch")[-1]["from"] == depot.stops_at)
    depot.stops_at = None
    tag.skip(5)
    depot.wait_until_it_has(code)
    assert [fetch["from"] for fetch in depot.heard("fetch")].count(0) == 1

    assert depot.refusal(install) == "busy"
    depot.tell({"type": "all_clear", "id": "c1", "ends": "e1"})
    tag.chips["motion"].source.do(movement.falling())
    tag.skip(15)
    assert depot.refusal(install) == "busy"
    tag.press("ok")
    depot.confirms = False
    tag.press("sos")
    assert depot.refusal(install) == "busy"
    depot.confirms = True
    tag.skip(4)
    call = depot.heard("sos")[-1]["seq"]
    tag.wait_for(lambda: any(confirmation["seq"] == [[call, call]] for confirmation in depot.heard("now")))
    depot.install(code)
    assert depot.report()["trial"] and depot.report()["running"]["code"] == code.id


@pytest.mark.parametrize(
    "fault", [CRASHES, HANGS, IS_DEAF, None], ids=["crash", "hang", "deaf", "broker only"]
)
def test_code_that_fails_its_trial_is_rolled_back_and_not_fetched_again(depot, fault):
    old, code = depot.report()["running"], depot.code(*fault or WORKS)
    depot.deliver(code, asked=7)
    depot.confirms = False
    depot.install(code)
    depot.run_until_it_stops(181)
    depot.confirms = True
    depot.power_on()

    report = depot.report()
    assert report["running"] == old and report["refused"] == {"id": code.id, "asked": 7, "why": "rolled_back"}
    assert depot.refusal(depot.sign(code, asked=7)) == "rolled_back" and not depot.heard("fetch")
    depot.tell(depot.sign(code, asked=8))
    depot.board.wait_for(lambda: depot.heard("fetch"))


@pytest.mark.long
def test_after_a_power_cut_the_tag_comes_back_and_its_sos_arrives(new_depot, new_gateway, mosquitto):
    """A sample. `python -m benchmarks power_cuts` tries them all."""
    new_gateway(broker=mosquitto)
    depot, chance = new_depot("w17", "--sensors", "skin", confirms=False), random.Random(20)
    changes = list(record_changes(depot))
    for change in changes:
        cuts = change.recording.cuts()
        for cut in chance.sample(cuts, 1) + chance.sample(cuts[-40:], 2):  # the switch comes last
            come_back(depot, change, cut)

    update = changes[1]
    come_back(depot, update, update.recording.cuts()[-400])  # in the unpacking
    depot.power_on()
    depot.deliver(depot.code(*WORKS))


def test_every_cut_in_a_flashing_leaves_the_old_build_or_the_new(tmp_path):
    """The builds are tiny, so that all cuts can be tried."""
    chip, wholes = FlashChip(tmp_path / "flash.img", 131_072), []

    def in_use():
        return {name: digest for name, digest in chip.files().items() if name.startswith(("fi", "con", "se"))}

    for build in (tmp_path / "old", tmp_path / "new"):
        (build / "firmware").mkdir(parents=True)
        for name in ("main.py", "config.json", "firmware/start.mpy", "settings.txt"):
            (build / name).write_text(build.name)
        chip.record()
        flash_by_usb(chip, build)
        wholes.append(in_use())
    recording = chip.recording()
    for cut in recording.outcomes(tmp_path / "surveyed.img"):
        chip.image.write_bytes(recording.image(cut))
        chip.run(loader("choose"))
        assert in_use() in wholes, cut
