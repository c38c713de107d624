"""A page that is not live says so."""

from playwright.sync_api import expect

from tests.browser.network import Network
from tests.browser.steps import banner, log_in, press
from tests.live import wait_until
from tests.web.client import User, add_account

KEEP_AN_OLD_OVERVIEW = """async () => {
  const { state, now } = await import("/page/core/state.js");
  const old = { ...state.overview, time: new Date(now() - 9000).toISOString() };
  Object.defineProperty(state, "overview", { get: () => old, set() {} });
}"""


def status(page):
    return page.locator(".status").get_by_role("status")


def test_a_lost_link_shows_within_five_seconds_and_the_page_catches_up(gateway, open_page):
    with Network(gateway.http_port) as network:
        page = open_page(gateway, port=network.port, failures=("net::",))
        page.clock.install()
        page.reload()
        expect(status(page)).to_have_text("Live")

        # The page's clock stands still but for these 4.5 s, so a slow machine changes nothing.
        page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 2)
        expect(status(page)).to_have_text("Live")
        network.is_down = True
        gateway.client.send("w17", {"sos": True}, "event")
        gateway.client.wait_for_alert(kind="sos")
        wait_until(lambda: network.lost > 2)
        page.clock.fast_forward(4500)
        expect(status(page)).to_contain_text("Stale: no link to the gateway")
        expect(banner(page)).to_contain_text("New alarms cannot reach this page")

        network.is_down = False
        page.clock.fast_forward(10_000)
        page.clock.resume()
        expect(banner(page)).to_contain_text("SOS")
        expect(status(page)).to_have_text("Live")


def test_a_deaf_gateway_and_an_old_overview_are_stale_too(new_gateway, relay, open_page):
    page = open_page(new_gateway(broker=relay))
    expect(status(page)).to_have_text("Live")
    relay.swallow(b"/probe")
    expect(status(page)).to_have_text("Stale: the gateway cannot hear any device")
    relay.swallow(None)
    expect(status(page)).to_have_text("Live")

    page.evaluate(KEEP_AN_OLD_OVERVIEW)
    expect(status(page)).to_contain_text("Stale: the gateway is busy")
    expect(banner(page)).to_have_text("No unanswered alarms")


def test_many_tabs_share_a_stream_and_an_ended_session_shows(gateway, open_page):
    first = open_page(gateway, failures=("401",))
    tabs = [first]
    for _ in range(5):  # six streams would take all of the browser's connections
        tabs.append(first.context.new_page())
        tabs[-1].goto(first.url)
        expect(status(tabs[-1])).to_have_text("Live")
    press(tabs[-1], "Sound is off. Click to turn it on")
    expect(tabs[-1].get_by_role("button", name="Test the sound")).to_be_visible()
    gateway.client.send("w17", {"sos": True}, "event")
    for tab in tabs:
        expect(banner(tab)).to_contain_text("SOS")
    for tab in tabs[1:]:
        tab.close()
    press(banner(first), "Acknowledge")
    expect(banner(first)).to_have_text("No unanswered alarms")

    admin = User(gateway, add_account(gateway, "admin", "admin"))
    admin.put("/api/users/operator/password", json={"password": "another long password"}).raise_for_status()
    expect(first.get_by_role("alert")).to_contain_text("Your session has ended")
    log_in(first, "operator", "the wrong password")
    expect(first.locator(".problem")).to_have_text("wrong name or password")
    log_in(first, "operator", "another long password")
    expect(status(first)).to_have_text("Live")
