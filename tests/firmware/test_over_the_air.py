"""Updates from end to end: a real gateway, a real broker and boards under MicroPython."""

import json

import pytest

from tests.firmware.conftest import SITE
from tests.live import matching, wait_until

AT_THE_CHARGERS = SITE.replace("position = 100", "position = -30")


@pytest.fixture
def gateway(workshop, new_gateway):
    made = new_gateway(AT_THE_CHARGERS, start=False)
    workshop.data, workshop.config = made.data, made.config
    return made


def wait_until_shown(workshop, name, what, state):
    def shown():
        [device] = matching(json.loads(workshop.run("device", "list", "--json")), name=name)
        return device["update"]

    wait_until(lambda: shown()[what]["state"] == state, shown)


def test_a_node_gets_a_new_limit_and_its_new_place(workshop, gateway):
    node = workshop.board("air-3", "--gas", "co,warm_up_s=0", "--every", 2, port=gateway.mqtt_port)
    node.chips["co"].registers = {0: 15}
    gateway.start()
    node.power_on()
    wait_until_shown(workshop, "air-3", "settings", "current")
    wait_until_shown(workshop, "air-3", "code", "current")
    assert not node.rises["siren"]

    gateway.config.write_text(f"{AT_THE_CHARGERS}[limits.co]\nwarning = 10\nhold = 0", encoding="utf-8")
    workshop.run("sensor", "move", "air-3", 420)
    node.wait_for(lambda: node.rises["siren"])
    gateway.wait_for_rows("alerts", kind="place_differs", state="cleared")
    assert not gateway.export("alerts", kind="place_differs", severity="warning")

    node.power_off()
    gateway.kill()
    wait_until_shown(workshop, "air-3", "settings", "unknown")
    workshop.run("firmware", "air-3", "--out", workshop.folder / "again")
    assert (workshop.folder / "again/settings.txt").read_text() == (node.flash / "settings.txt").read_text()


def test_a_tag_outside_gets_the_code_that_an_admin_asks_for(workshop, gateway):
    tag = workshop.board("w17", "--sensors", "battery", port=gateway.mqtt_port)
    (tag.flash / "firmware/package.json").write_text(json.dumps({"id": "0" * 16}))
    gateway.start()
    tag.power_on()
    wait_until_shown(workshop, "w17", "code", "outdated")

    def update():
        workshop.run("device", "update", "w17")
        wait_until(lambda: tag.has_reset, lambda: workshop.run("device", "list"))
        tag.power_off()
        tag.power_on()
        wait_until_shown(workshop, "w17", "code", "on_trial")

    update()
    tag.power_off()
    tag.power_on()
    wait_until_shown(workshop, "w17", "code", "rolled_back")
    update()
    tag.skip(60)
    wait_until_shown(workshop, "w17", "code", "current")
    assert gateway.health()["bad_messages"] == 0
    assert gateway.export("alerts") == []
