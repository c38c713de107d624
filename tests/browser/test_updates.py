"""An admin updates a tag, which is played by its messages."""

from playwright.sync_api import expect

from gateway.provisioning.configuration import with_site
from gateway.provisioning.packages import settings_package
from gateway.provisioning.registry import Registry
from gateway.service.site_file import load_settings
from tests.browser.steps import SITE, answer, fact, go, panel, press, row
from tests.live import output_of
from tests.web.client import User, add_account

OLD = "0" * 16


def test_only_an_admin_asks_for_code_and_it_is_audited(new_gateway, open_page, monkeypatch):
    monkeypatch.setenv("TUNNELGUARD_WIFI_PASSWORD", "wifi secret")
    gateway = new_gateway(SITE)
    site = "--data", gateway.data, "--config", gateway.config
    output_of(
        "device", "add", "w1", "--kind", "wearable", "--ssid", "a", "--broker", gateway.broker_url, *site
    )
    config = with_site(Registry(gateway.data).config("w1"), load_settings(gateway.config))
    running = {"running": {"code": OLD, "settings": settings_package(config).id}, "challenge": OLD}
    gateway.client.send("w1", {"position": 20, "area": "North"})
    gateway.client.send("w1", running, "event")
    page = open_page(gateway, "admin")
    go(page, "Devices")
    expect(row(page, "w1")).to_contain_text("Settings: up to dateCode: out of date")

    operator = User(gateway, add_account(gateway, "Bo", "operator"))
    assert operator.post("/api/commands", json={"do": "update_code", "tag": "w1"}).status_code == 403
    press(page, "Update all tags…")
    answer(page, "Update the code")
    page.get_by_role("link", name="w1", exact=True).click()
    updates = panel(page, "Settings and code")
    expect(fact(updates, "Code")).to_have_text("waiting, until it is known to be outside")
    press(updates, "Cancel the update")
    expect(fact(updates, "Code")).to_have_text("out of date")
    go(page, "Audit")
    expect(row(page, "Asked for new code on tags")).to_contain_text("All tags")
    expect(row(page, "Cancelled new code for tags")).to_contain_text("w1")

    counts = operator.read("overview")["system"]["counts"]
    assert (counts["readings"], counts["bad_messages"]) == (1, 0)
    assert gateway.client.payloads("devices/w1/down") == []
