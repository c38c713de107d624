"""A real Chromium. Each test fails on a script error, a console error, or a request to any other address."""

from collections.abc import Callable, Iterator
from typing import Any

import pytest
from playwright.sync_api import Browser, ConsoleMessage, Page, expect, sync_playwright

from tests.browser.steps import log_in
from tests.fetch_servers import find_chromium
from tests.live import PATIENCE, LiveGateway
from tests.servers import HOST
from tests.web.client import add_account

# A headless browser would play sound without a click, as no user's does.
OPTIONS = ["--disable-gpu", "--disable-quic", "--autoplay-policy=document-user-activation-required"]

expect.set_options(timeout=PATIENCE * 1000)


# While Playwright runs, no asyncio test can, so it lasts for this folder only.
@pytest.fixture(scope="package")
def browser() -> Iterator[Browser]:
    program = find_chromium()
    assert program, "Chromium is not on PATH: run `make servers`"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OPTIONS)


@pytest.fixture
def open_page(browser: Browser) -> Iterator[Callable[..., Page]]:
    """Logs in as a new account that is named after its role.

    The browser logs each failed request: `failures` has the words of those that the test expects.
    """
    contexts, faults = [], []

    def make(
        gateway: LiveGateway,
        role: str = "operator",
        port: int = 0,
        failures: tuple[str, ...] = (),
        **options: Any,
    ) -> Page:
        address = f"http://{HOST}:{port or gateway.http_port}/"

        def hear(message: ConsoleMessage) -> None:
            is_asking_who = message.location["url"] == f"{address}api/me" and "401" in message.text
            is_expected = message.text.startswith("Failed to load") and any(
                w in message.text for w in failures
            )
            if message.type == "error" and not is_asking_who and not is_expected:
                faults.append(f"{message.text} ({message.location['url']})")

        context = browser.new_context(
            **{"viewport": {"width": 1600, "height": 900}, "locale": "en-GB"} | options
        )
        contexts.append(context)
        context.set_default_timeout(PATIENCE * 1000)
        context.on("console", hear)
        context.on("weberror", lambda error: faults.append(error.error.stack))
        context.on("request", lambda sent: sent.url.startswith((address, "data:")) or faults.append(sent.url))
        add_account(gateway, role, role)
        page = context.new_page()
        page.goto(address)
        log_in(page, role)
        expect(page.get_by_role("navigation")).to_be_visible()
        return page

    yield make
    for context in contexts:
        context.close()
    assert not faults
