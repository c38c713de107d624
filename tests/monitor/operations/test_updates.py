"""The gateway's side of updates, with real packages. The devices are played by their messages."""

import json
import random
import shutil
from base64 import b64decode
from itertools import count

import pytest
from pydantic_core import to_json

from gateway.connectors.native.payloads import PayloadError
from gateway.connectors.native.updates import decode_update
from gateway.model.commands import Refused
from gateway.model.steps import at_once
from gateway.monitor.operations.updates.transfers import MOST_AT_ONCE, MOST_PIECES
from gateway.provisioning.packages import code_package
from gateway.provisioning.signing import KEY_FILE
from gateway.provisioning.targets import Targets
from tests.live import output_of
from tests.monitor.rig import MINUTE, Rig, well

OLD, CHALLENGE = "0" * 16, "c" * 16
CODE = code_package({"start.mpy": bytes(5000)})
TAGS = [f"w{number}" for number in range(1, 11)]
SITE = {"devices": {"air-3": {"position": 300}}}
STRICTER = SITE | {"limits": {"co": {"warning": 20, "critical": 60}}}
OUTSIDE = well(-30)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (folder / "site.toml").write_text("[devices.air-3]\nposition = 300")
    (folder / "wifi").write_text("wifi secret")
    shared = "--data", folder, "--config", folder / "site.toml", "--broker", "mqtt://127.0.0.1:1883"
    shared += "--ssid", "tunnel", "--wifi-password-file", folder / "wifi"
    output_of("device", "add", "air-3", "--kind", "node", "--gas", "co", *shared)
    for tag in TAGS:
        output_of("device", "add", tag, "--kind", "wearable", *shared)
    return folder


class Site(Rig):
    def __init__(self, data):
        super().__init__(**SITE)
        self.data, self.reports = data, {}
        self.supply()

    def supply(self):
        """As the running gateway does, soon after a start, a reload or a move."""
        fleet = self.monitor.fleet
        fleet.targets = Targets(self.data, self.settings, fleet.moves()).found
        fleet.code = CODE

    def says(self, name, **message):
        self.process([decode_update(name, to_json(message), self.time)])

    def reports_that(self, name, code=OLD, settings=None, **more):
        settings = settings or self.monitor.fleet.targets[name].settings.id
        self.reports[name] = {"running": {"code": code, "settings": settings}, "challenge": CHALLENGE, **more}
        self.says(name, **self.reports[name])

    def live(self, seconds, **readings):
        for _ in range(seconds // 2):
            for name in readings.keys() & self.reports.keys():
                self.says(name, **self.reports[name])
            self.run(2, every=2, **readings)

    def shown(self, name, what):
        [device] = [each for each in at_once(self.monitor.views().devices.listed()) if each.name == name]
        stage = getattr(device.update, what)
        return " ".join(filter(None, (stage.state, stage.why)))

    def pull(self, name):
        """The bytes of what it was last offered."""
        offer = [order for to, order in self.orders if to == name and order["type"] == "offer"][-1]
        content = b""
        while len(content) < json.loads(offer["terms"])["size"]:
            self.says(name, fetch=offer["id"], **{"from": len(content)})
            content += b64decode(self.orders.pop()[1]["data"])
        return content


@pytest.fixture
def site(data):
    return Site(data)


def test_a_changed_limit_goes_to_the_node_and_is_never_current_before_it_says_so(site):
    air = {"air-3": {"co": 1, "position": 300}}
    site.live(2, **air)
    assert site.shown("air-3", "settings") == "unknown"
    site.reports_that("air-3")
    site.live(10, **air)
    assert (site.shown("air-3", "settings"), site.shown("air-3", "code")) == ("current", "usb")
    assert site.orders == []

    site.renew(**STRICTER)
    assert site.shown("air-3", "settings") == "unknown"
    site.supply()
    site.live(2, **air)
    assert site.shown("air-3", "settings") == "sending"
    assert [level["level"] for level in json.loads(site.pull("air-3"))["levels"]] == [20, 60]
    site.reports_that("air-3")
    site.restart(clean=False)
    assert site.shown("air-3", "settings") == "unknown"
    site.supply()
    assert site.shown("air-3", "settings") == "current"


def test_a_node_that_is_away_gets_its_settings_when_it_is_back_and_is_noticed_meanwhile(site):
    site.reports_that("air-3")
    site.run(2 * MINUTE)
    site.renew(**STRICTER)
    site.supply()
    site.run(14 * MINUTE)
    assert not site.open("siren_limits") and site.orders == []
    site.restart()
    site.supply()
    site.run(2 * MINUTE)
    assert (site.one("siren_limits").severity, site.one("siren_limits").details) == (
        "advisory",
        {"nodes": ["air-3"]},
    )

    site.live(2, **{"air-3": {"co": 1}})
    assert site.told("offer") == ["air-3"]
    site.reports_that("air-3")
    site.run(10)
    assert not site.open("siren_limits")


def test_a_device_is_remembered_from_its_first_report_until_it_is_removed(site):
    del site.monitor.fleet.targets["air-3"]  # it reports before the gateway has read its configuration
    site.reports_that("air-3", settings=OLD)
    site.run(2, every=2, **{"air-3": {"co": 1}})
    site.supply()
    assert site.shown("air-3", "settings") == "waiting turn"
    site.run(16 * MINUTE)
    assert site.one("siren_limits")
    del site.monitor.fleet.targets["air-3"]
    site.run(20)
    assert not site.open("siren_limits")


def test_refused_settings_say_why_and_are_offered_again_only_seldom(site):
    site.reports_that("w1", settings=OLD)
    site.live(2, w1=OUTSIDE)
    [(_, offer)] = site.orders
    site.reports_that("w1", settings=OLD, refused={"id": offer["id"], "why": "flash", "asked": 0})
    site.live(11 * MINUTE, w1=OUTSIDE)
    assert site.told("offer") == ["w1", "w1"]
    assert site.shown("w1", "settings") == "refused flash"
    assert not site.open("siren_limits")


def test_the_released_firmware_is_sent_nothing_and_shows_as_needing_usb(site):
    site.send("air-3", boot=7, seq=0)  # its greeting
    for seq in range(1, 8):
        site.run(5, every=5, **{"air-3": {"boot": 7, "seq": seq, "co": 1, "position": 300}})
    site.run(20 * MINUTE)
    assert (site.shown("air-3", "settings"), site.open("siren_limits")) == ("usb", [])
    site.restart(**STRICTER)
    site.supply()
    site.run(16 * MINUTE)
    assert site.shown("air-3", "code") == "usb" and site.one("siren_limits") and site.orders == []


def test_a_board_that_is_flashed_back_to_the_released_firmware_is_no_longer_current(site):
    site.send("w1", boot=7, seq=0)
    site.reports_that("w1", CODE.id, boot=7)
    site.run(10, w1=OUTSIDE | {"boot": 7, "seq": 1})
    assert site.shown("w1", "code") == "current"
    site.send("w1", boot=8, seq=0)
    assert site.shown("w1", "code") == "unknown"
    for seq in range(1, 5):
        site.run(10, w1=OUTSIDE | {"boot": 8, "seq": seq})
    with pytest.raises(Refused, match="by USB"):
        site.act("update_code", tag="w1")


def test_a_node_that_is_moved_twice_takes_up_each_place_with_no_warning(site):
    def reads(position):
        site.live(10, **{"air-3": {"co": 1, "position": position}})

    site.reports_that("air-3")
    reads(300)
    for position in (540, 450):  # a slip of the finger, and its correction
        site.act("move_device", device="air-3", position=position)
        assert site.shown("air-3", "settings") == "unknown"
        site.supply()
        reads(300)
        assert json.loads(site.pull("air-3"))["place"] == {"position": position}
    reads(540)
    assert site.one("place_differs").severity == "advisory"
    reads(450)
    assert site.open() == [] and site.alarms() == []


def test_code_goes_only_when_asked_and_restarts_the_tag_only_while_it_is_outside(site):
    site.reports_that("w1")
    site.live(10, w1=OUTSIDE)
    assert site.shown("w1", "code") == "outdated" and site.orders == []
    site.act("update_code", tag="w1")
    site.restart(clean=False)
    site.supply()
    site.live(2, w1=OUTSIDE)
    assert site.pull("w1") == CODE.data

    site.walk("w1", -30, 30)
    site.reports_that("w1", ready=CODE.id)
    site.live(10, w1=well(30))
    assert site.shown("w1", "code") == "waiting not_outside" and site.told("install") == []
    site.walk("w1", 30, -30)
    site.live(4, w1=OUTSIDE)
    assert site.told("install") == ["w1"]
    site.reports_that("w1", CODE.id, trial=True)
    site.live(2, w1=OUTSIDE)
    assert site.shown("w1", "code") == "on_trial"
    site.reports_that("w1", CODE.id)
    site.live(2, w1=OUTSIDE)
    assert site.shown("w1", "code") == "current"
    with pytest.raises(Refused, match="no such update"):
        site.act("cancel_update")


def no_position(site):
    site.live(4, w1=well())
    site.act("check_out", who="w1")
    return well()


def old_position(site):
    site.live(4, w1=OUTSIDE)
    site.live(100, w1={"battery": 90})
    return {"battery": 90}


def checked_out_inside(site):
    site.live(4, w1={"position": 300})
    site.act("check_out", who="w1")
    return {"position": 300}


def calling(site):
    site.send("w1", sos=True, position=-30)
    return OUTSIDE


def calling_by_name(site):
    site.roster(Mei="w1")
    return calling(site)


def evacuation(site):
    site.act("evacuate")
    return OUTSIDE


def deaf_gateway(site):
    site.is_listening = False
    return OUTSIDE


@pytest.mark.parametrize("ready", [{}, {"ready": CODE.id}])
@pytest.mark.parametrize(
    "doubt",
    [no_position, old_position, checked_out_inside, calling, calling_by_name, evacuation, deaf_gateway],
)
def test_no_code_for_a_tag_that_may_be_needed(site, doubt, ready):
    site.reports_that("w1", **ready)
    reading = doubt(site)
    site.act("update_code", tag="w1")
    site.live(10, w1=reading)
    assert site.told("offer") + site.told("install") == []
    assert site.shown("w1", "code").startswith("waiting")


@pytest.mark.parametrize("seed", range(3))
def test_whatever_happens_code_goes_only_to_a_tag_whose_last_position_is_outside(site, seed):
    chance, position, sent = random.Random(seed), -20, 0
    site.reports_that("w1")
    site.act("update_code", tag="w1")
    for _ in range(200):
        position = min(30, max(-30, position + chance.choice((-10, 10))))
        site.send("w1", **well(position + 1))
        site.reports_that("w1", **chance.choice(({}, {"ready": CODE.id})))
        if chance.random() < 0.02:
            site.restart(clean=chance.random() < 0.5)
            site.supply()
            site.send("w1", **well(position + 1))
        site.says("w1", fetch=CODE.id, **{"from": 0})
        site.run(4, every=4)
        assert position < 0 or site.orders == []
        sent, site.orders = sent + len(site.orders), []
    assert sent


def test_one_wrong_position_outside_restarts_no_tag(site):
    site.reports_that("w1", ready=CODE.id)
    site.act("update_code", tag="w1")
    site.live(20, w1=well(10))
    site.live(2, w1=well(-1))
    site.live(10, w1={"heart_rate": 70})
    assert site.told("install") == []


def test_a_cancelled_update_stops_at_once(site):
    site.reports_that("w1")
    site.act("update_code", all_tags=True)
    site.live(4, w1=OUTSIDE)
    assert site.told("offer") == ["w1"]
    site.act("cancel_update", tag="w1")
    site.says("w1", fetch=CODE.id, **{"from": 0})
    site.reports_that("w1", ready=CODE.id)
    site.live(10, w1=OUTSIDE)
    assert site.orders == [] and site.shown("w1", "code") == "outdated"


def test_code_that_was_rolled_back_is_sent_again_only_on_a_new_request(site):
    site.reports_that("w1")
    site.act("update_code", tag="w1")
    site.live(4, w1=OUTSIDE)
    asked = json.loads(site.orders.pop()[1]["terms"])["asked"]
    site.reports_that("w1", refused={"id": CODE.id, "why": "rolled_back", "asked": asked})
    site.restart(clean=False)
    site.supply()
    site.live(60, w1=OUTSIDE)
    assert site.shown("w1", "code") == "rolled_back" and site.orders == []

    site.act("update_code", tag="w1")
    site.live(4, w1=OUTSIDE)  # it still tells of the earlier refusal
    assert site.shown("w1", "code") == "sending"


def test_only_a_few_transfers_run_at_once_and_one_that_stalls_gives_way(site):
    for tag in TAGS:
        site.reports_that(tag, settings=OLD)
    site.live(10, **dict.fromkeys(TAGS, OUTSIDE))
    assert len(set(site.told("offer"))) == MOST_AT_ONCE["settings"]
    site.live(20, **dict.fromkeys(TAGS, OUTSIDE))
    assert {"w8", "w9"} <= set(site.told("offer"))

    package = site.monitor.fleet.targets["w9"].settings
    for _ in range(500):
        site.says("w9", fetch=package.id, **{"from": 0})
    assert len(site.told("piece")) == MOST_PIECES


@pytest.mark.parametrize(
    ("fields", "why"),
    [
        ({}, "name one tag"),
        ({"tag": "air-3"}, "is a node"),
        ({"tag": "w2"}, "not yet said"),
        ({"tag": "w1"}, "already"),
        ({"tag": "stranger"}, "device add"),
        ({"all_tags": True}, "no tag has older code"),
    ],
)
def test_a_request_that_cannot_be_met_says_why(site, fields, why):
    site.reports_that("w1", CODE.id)
    site.reports_that("air-3")
    with pytest.raises(Refused, match=why):
        site.act("update_code", **fields)


@pytest.mark.parametrize(
    "message",
    [
        {"fetch": OLD, "from": -1},
        {"fetch": OLD, "from": "0"},
        {"fetch": "../x", "from": 0},
        {"running": {"code": OLD}, "challenge": OLD},
        {"running": {"code": OLD, "settings": OLD}},
        {"running": {"code": OLD, "settings": OLD}, "challenge": OLD, "refused": {"id": OLD, "why": "<b>"}},
    ],
)
def test_a_malformed_message_is_refused_but_never_costs_a_call(message):
    with pytest.raises(PayloadError, match="malformed"):
        decode_update("w1", to_json(message), 0)
    assert decode_update("w1", to_json(message | {"sos": True}), 0) is None


def test_a_lost_signing_key_is_named_until_it_is_restored_or_the_device_is_flashed(data, tmp_path):
    site = Site(shutil.copytree(data, tmp_path / "data"))
    key = site.data / KEY_FILE

    def flash():
        output_of("firmware", "air-3", "--data", site.data, "--out", tmp_path / "out")

    def faults():
        return [str(fault) for fault in Targets(site.data, site.settings, {}).faults]

    flash()
    saved = key.read_bytes()
    key.unlink()
    [fault] = faults()
    assert "air-3 (1 in all). Restore it" in fault
    key.write_bytes(saved)
    assert faults() == []
    key.unlink()
    flash()
    assert faults() == []


def test_an_order_is_given_again_at_once_to_a_tag_that_a_rollback_has_restarted(site):
    def live(seconds, boot, **more):
        site.run(seconds, every=1, w1=lambda: {"boot": boot, "seq": next(numbers), "position": 100, **more})

    numbers = count()
    live(2, boot=1)
    site.act("evacuate")
    live(1, boot=1, received=site.orders[-1][1]["id"])
    site.orders.clear()
    live(10, boot=1)
    assert site.orders == []
    live(2, boot=2)
    assert site.told("evacuate") == ["w1"]


def test_of_two_quick_changes_only_the_second_is_sent_on(site):
    site.reports_that("air-3")
    for warning in (20, 25):
        site.renew(**SITE, limits={"co": {"warning": warning}})
        site.supply()
        site.live(2, **{"air-3": {"co": 1}})
    first, _ = [order for _, order in site.orders]
    site.says("air-3", fetch=first["id"], **{"from": 0})
    assert site.told("piece") == []
    assert json.loads(site.pull("air-3"))["levels"][0]["level"] == 25
