"""Works out what each device with our firmware should have. It reads files, so it runs off the event loop."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from gateway.config.settings import Settings
from gateway.model.errors import InputError
from gateway.model.updates import Target
from gateway.model.wording import text
from gateway.provisioning.configuration import Config, with_site
from gateway.provisioning.hardware import PINS
from gateway.provisioning.packages import Package, settings_package, to_json
from gateway.provisioning.registry import CONFIG_FILE, Registry
from gateway.provisioning.signing import KEY_FILE, SigningKey

Place = tuple[str | None, float | None]
MOST_NAMED = 10


class Targets:
    """`found` has None for a device whose settings cannot be made, and `faults` says what to mend."""

    def __init__(self, data: Path, settings: Settings, moves: Mapping[str, Place]) -> None:
        self.found: dict[str, Target | None] = {}
        self.faults: list[InputError] = []
        self._data, self._settings = data, settings
        self._packages: dict[Package, Package] = {}  # all tags share one
        registry, strangers = Registry(data), []
        for name in registry.names():
            try:
                config = registry.config(name)
                if config["kind"] in PINS:
                    registry.check_site(name, settings.site)
                    self.found[name] = self._target(config, moves.get(name))
                    if config.get("signer") not in (None, self._key.public):
                        strangers.append(name)
            except InputError as error:
                self._fail(name, InputError(f"{name}: {error}"))
            except (LookupError, TypeError, AttributeError, ValueError):
                path = registry.folder(name) / CONFIG_FILE
                self._fail(name, InputError(f"{path} is incomplete. Remove the device and add it again"))
        if strangers:  # said now, and not only when they refuse a new limit
            named = strangers[:MOST_NAMED]
            cause = text("update.other_key", file=KEY_FILE, devices=named, count=len(strangers))
            self.faults.append(InputError(cause))

    @cached_property
    def _key(self) -> SigningKey:
        return SigningKey(self._data)

    def _fail(self, name: str, error: InputError) -> None:
        self.found[name] = None
        self.faults.append(error)

    def _target(self, flashed: Config, moved_to: Place | None) -> Target:
        config = with_site(flashed, self._settings, moved_to)
        package, key, topic = settings_package(config), self._key, config["broker"]["topic"]

        def offer(package: Package, challenge: str, asked: int) -> dict[str, Any]:
            return key.offer(package, topic, challenge, asked)

        package = self._packages.setdefault(package, package)
        levels = to_json(config["levels"]), to_json(flashed["levels"])
        return Target(config["kind"] == "wearable", package, moved_to, *levels, offer)
