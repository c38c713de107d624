"""A false exposure, from the worker's page and the command line."""

import time
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from tests.browser.steps import SITE, answer, go, panel, press
from tests.live import matching, output_of
from tests.web.client import User, add_account


@pytest.mark.long
def test_a_medic_annuls_an_exposure_and_an_operator_cannot(new_gateway, open_page):
    gateway, start = new_gateway(SITE), time.time() - 1200
    with User(gateway, add_account(gateway, "foreman", "operator")) as foreman:
        place = {"heart_rate": 80, "area": "North", "position": 400}
        gateway.client.send("w1", [place | {"dust": 300, "ts": start + 60 * n} for n in range(21)])
        gateway.client.wait_for_alert(kind="air_limit", severity="warning")
        foreman.do("roster", people=[{"id": "7", "name": "Li", "tag": "w1"}])
        annulment = {"do": "annul_exposure", "quantity": "dust", "who": "Li", "since": start, "reason": "x"}
        assert foreman.post("/api/commands", json=annulment).status_code == 403

    page = open_page(gateway, "medic")
    go(page, "People")
    page.get_by_role("table").get_by_role("link", name="Li", exact=True).click()
    exposure = panel(page, "Exposure")
    expect(exposure).to_contain_text("300 mg/m³")
    press(exposure, "Annul an exposure")
    page.get_by_role("dialog").get_by_label("Quantity").select_option("dust")
    since = f"{datetime.fromtimestamp(start, UTC).astimezone():%Y-%m-%dT%H:%M}"
    answer(page, "Annul an exposure", since=since, reason="<b>Spray</b>")
    expect(exposure).to_contain_text("<b>Spray</b>")
    expect(exposure).not_to_contain_text("300 mg/m³")
    gateway.client.wait_for_alert(kind="air_limit", severity="warning", state="cleared")

    data = "--data", gateway.data
    assert "unmeasured" in output_of("exposure", *data, "--who", "Li")
    assert "counts again" in output_of("exposure", "reinstate", 1, "--reason", "It was dust", *data)
    expect(exposure).to_contain_text("It was dust")
    assert "Annulment 2" in output_of(
        "exposure", "annul", "dust", "--device", "w1", "--since", since, "--reason", "Spray", *data
    )
    with User(gateway, add_account(gateway, "boss", "admin")) as boss:
        assert matching(boss.read("audit")["lines"], action="annul_exposure", user="medic", subject="7")
