"""Updates from end to end: a real gateway, a real broker and boards under MicroPython."""

import json
from contextlib import suppress

import pytest

from tests.firmware.conftest import SITE
from tests.live import matching, wait_until
from tests.opened import OpenedSite
from tests.servers import HOST

FAR_IN = "".join(
    f'access_points."00:00:00:00:{n // 256:02x}:{n % 256:02x}" = {{ position = {n + 500} }}\n'
    for n in range(300)
)
AT_THE_CHARGERS = SITE.replace("position = 100 }\n", f"position = -30 }}\n{FAR_IN}")


@pytest.fixture
def gateway(workshop):
    """After `init --host`, so with TLS, logins and the access list."""
    made = OpenedSite(workshop.folder / "site", AT_THE_CHARGERS)
    workshop.data, workshop.config = made.data, made.config
    yield made
    made.close()


def flashed(workshop, gateway, name, *options):
    return workshop.board(name, "--broker", f"mqtts://{HOST}:{gateway.tls_port}", *options)


def wait_until_shown(workshop, name, what, state):
    def shown():
        [device] = matching(json.loads(workshop.run("device", "list", "--json")), name=name)
        return device["update"]

    wait_until(lambda: shown()[what]["state"] == state, shown)


def test_a_node_gets_a_new_limit_and_its_new_place(workshop, gateway):
    node = flashed(workshop, gateway, "air-3", "--gas", "co,warm_up_s=0", "--every", 2)
    node.chips["co"].registers = {0: 15}
    gateway.start()
    node.power_on()
    wait_until_shown(workshop, "air-3", "settings", "current")
    wait_until_shown(workshop, "air-3", "code", "current")
    assert not node.rises["siren"]

    with gateway.config.open("a") as file:
        file.write("\n[limits.co]\nwarning = 10\nhold = 0")
    workshop.run("sensor", "move", "air-3", 420)
    node.wait_for(lambda: node.rises["siren"])
    gateway.wait_for_rows("alerts", kind="place_differs", state="cleared")
    assert not gateway.export("alerts", kind="place_differs", severity="warning")

    node.power_off()
    gateway.kill()
    wait_until_shown(workshop, "air-3", "settings", "unknown")
    workshop.run("firmware", "air-3", "--out", workshop.folder / "again")
    assert (workshop.folder / "again/settings.txt").read_text() == (node.flash / "settings.txt").read_text()


@pytest.mark.long
def test_a_tag_outside_gets_the_code_that_an_admin_asks_for(workshop, gateway):
    tag, sizes = flashed(workshop, gateway, "w17", "--sensors", "battery"), [0]
    (tag.flash / "firmware/package.json").write_text(json.dumps({"id": "0" * 16}))
    for left_over in ("spare", "failed"):
        (tag.flash / left_over).mkdir()
        (tag.flash / left_over / "start.mpy").write_text("half")
    (tag.flash / "download").write_text("half")
    gateway.start()
    tag.power_on()
    wait_until_shown(workshop, "w17", "code", "outdated")

    def hurry_the_download():
        """Time leaps only when a piece has come, so a slow gateway cannot make the tag give up."""
        with suppress(FileNotFoundError):
            sizes.append((tag.flash / "download").stat().st_size)
            if sizes[-1] != sizes[-2]:
                tag.begin_skip(0.3)

    def update():
        workshop.run("device", "update", "w17")
        with suppress(RuntimeError):  # it stops for the restart
            tag.wait_for(hurry_the_download)
        assert tag.has_reset, workshop.run("device", "list")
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
    assert "malformed" not in gateway.log
    assert gateway.export("alerts") == []


def test_a_gateway_with_no_site_file_leaves_the_sirens_their_limits(workshop, new_gateway):
    gateway = new_gateway("[limits.co]\nwarning = 10", start=False)
    workshop.data, workshop.config = gateway.data, gateway.config
    workshop.add("air-3", "--gas", "co", "--ssid", "tunnel")
    gateway.config.unlink()
    gateway.start()
    report = {"running": {"code": "0" * 16, "settings": "1" * 16}, "challenge": "c" * 16}
    gateway.client.send("air-3", report, "event")
    assert "without a site.toml" in gateway.wait_for_rows("alerts", kind="updates")[0]["message"]
    assert not gateway.client.messages("devices/air-3/down", type="offer")
