"""The site's provisioned devices, each a private folder under the data folder."""

import fcntl
import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from gateway.config.file import read_text
from gateway.model.errors import InputError
from gateway.provisioning.broker_files import GATEWAY_USER, BrokerFiles
from gateway.provisioning.files import explaining, make_private_folder, write_private

# It becomes a folder, a login, a topic and a line of the access list.
NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")
CONFIG_FILE = "config.json"
CA_FILE = "ca.pem"
PASSWORD_FILE = "password"


class Registry:
    def __init__(self, data: Path) -> None:
        self.broker_files = BrokerFiles(data)
        self._data = data
        self._devices = data / "devices"

    def names(self) -> list[str]:
        with explaining(self._devices), suppress(FileNotFoundError):
            return sorted(path.name for path in self._devices.iterdir() if self.has(path.name))
        return []

    def stamp(self) -> int | None:
        """It changes when a device is added, flashed or removed. None if there has never been one."""
        try:
            return self._devices.stat().st_mtime_ns
        except OSError:
            return None

    def has(self, name: str) -> bool:
        return bool(NAME.fullmatch(name)) and os.access(f"{self._devices}/{name}/{CONFIG_FILE}", os.F_OK)

    def folder(self, name: str) -> Path:
        if not NAME.fullmatch(name):
            raise InputError(
                f"{name!r} cannot name a device: use up to 64 letters, digits, dots, dashes and underscores, "
                "beginning with a letter or digit"
            )
        return self._devices / name

    def config(self, name: str) -> dict[str, Any]:
        path = self._existing(name) / CONFIG_FILE
        try:
            config: dict[str, Any] = json.loads(read_text(path))
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}: {error}. Mend it, or remove the device and add it again") from None
        return config

    def authority(self, name: str) -> str | None:
        return read_text(self.folder(name) / CA_FILE) if self.config(name)["broker"]["tls"] else None

    def add(self, config: dict[str, Any], authority: str | None, rights: list[str]) -> None:
        name, site, password = config["name"], config["site"], config["broker"]["password"]
        folder = self.folder(name)
        with self.locked():
            if self.has(name):
                raise InputError(f"{name} exists already. `tunnelguard device remove {name}` frees the name")
            if name == GATEWAY_USER or self.broker_files.has_user(name):
                raise InputError(f"{name} is another user's login on the broker. Choose another name")
            if name.startswith("tunnelguard-"):
                raise InputError(f"{name} could be one of the gateway's own client ids. Choose another name")
            for other in self.names()[:1]:
                self.check_site(other, site)
            make_private_folder(folder)
            write_private(folder / PASSWORD_FILE, f"{password}\n")
            if authority:
                write_private(folder / CA_FILE, authority)
            write_private(folder / CONFIG_FILE, json.dumps(config, indent=2, ensure_ascii=False))
            self.broker_files.admit(name, password, rights)
            os.utime(self._devices)  # for `stamp`, now that the device's folder is complete

    def update(self, config: dict[str, Any]) -> None:
        with self.locked():
            path = self._existing(config["name"]) / CONFIG_FILE
            write_private(path, json.dumps(config, indent=2, ensure_ascii=False))
            os.utime(self._devices)

    def remove(self, name: str) -> None:
        folder = self._existing(name)
        with self.locked():
            self.broker_files.revoke(name)
            shutil.rmtree(folder)

    def check_site(self, name: str, site: str) -> None:
        if (its := self.config(name)["site"]) != site:
            raise InputError(
                f"the devices in {self._data} belong to the site {its!r}, not {site!r}. "
                "Give that site's --config, or another --data"
            )

    def _existing(self, name: str) -> Path:
        folder = self.folder(name)
        if not self.has(name):
            with explaining(folder), suppress(FileNotFoundError):  # another user's folder is not an empty one
                (folder / CONFIG_FILE).stat()
            raise InputError(f"there is no device {name} in {self._data}. See `tunnelguard device list`")
        return folder

    @contextmanager
    def locked(self) -> Iterator[None]:
        with explaining(self._data):
            make_private_folder(self._data)
            make_private_folder(self._devices)
            lock = os.open(self._devices, os.O_RDONLY)
            try:
                fcntl.flock(lock, fcntl.LOCK_EX)
                yield
            finally:
                os.close(lock)
