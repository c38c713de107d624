"""Keeps the monitor supplied with each device's settings and with the code, both made off the event loop."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from gateway.config.settings import Settings
from gateway.model.errors import InputError, cause_of
from gateway.model.updates import Sendable, Target
from gateway.model.wording import Words, text
from gateway.monitor.devices import Place
from gateway.provisioning.registry import Registry
from gateway.service.judging import Judge

LOOK_EVERY = 0.5  # s
RETRY_AFTER = 60.0  # s


class Packager:
    def __init__(
        self,
        folder: Path,
        judge: Judge,
        report_trouble: Callable[[str, Words | None], None],
        has_site_file: bool,
    ) -> None:
        self._folder, self._registry = folder, Registry(folder)
        self._judge = judge
        self._has_site_file = has_site_file
        self._report_trouble = report_trouble
        self._is_code_needed = asyncio.Event()

    async def keep_settings(self) -> NoReturn:
        """They are made anew after a reload, a move, or a change to the registry."""
        made_from, retry_at, loop = None, None, asyncio.get_running_loop()
        while True:
            stamp = await asyncio.to_thread(self._registry.stamp)
            fleet, settings = self._judge.monitor.fleet, self._judge.settings
            sources = stamp, fleet.moves()
            if fleet.targets is None or sources != made_from or (retry_at and loop.time() > retry_at):
                targets, faults = await asyncio.to_thread(self._make_targets, settings, sources[1])
                if settings is not self._judge.settings:
                    continue
                self._judge.monitor.fleet.targets = targets
                self._report_trouble("updates/settings", cause_of(faults[0]) if faults else None)
                made_from, retry_at = sources, loop.time() + RETRY_AFTER if faults else None
            if any(each.report for each in fleet.known.values()):
                self._is_code_needed.set()
            await asyncio.sleep(LOOK_EVERY)

    async def compile_code(self) -> None:
        """Once, and only on a site where some device can tell which code it has."""
        await self._is_code_needed.wait()
        while True:
            try:
                code = await asyncio.to_thread(_compile)
            except (InputError, OSError) as error:
                self._report_trouble("updates/code", cause_of(error))
                await asyncio.sleep(RETRY_AFTER)
            else:
                self._judge.monitor.fleet.code = code
                self._report_trouble("updates/code", None)
                return

    def _make_targets(
        self, settings: Settings, moves: dict[str, Place]
    ) -> tuple[dict[str, Target | None], list[InputError]]:
        if self._registry.stamp() is None:  # such a site is spared the libraries
            return {}, []
        from gateway.provisioning.targets import Targets

        try:
            made = Targets(self._folder, settings, moves)
        except InputError as error:  # the registry cannot be listed
            return {}, [error]
        if made.found and not self._has_site_file:  # the defaults must not replace a siren's limits
            return dict.fromkeys(made.found), [InputError(text("update.no_site_file"))]
        return made.found, made.faults


def _compile() -> Sendable:
    from gateway.provisioning.packages import code_package

    return code_package()
