"""Small JSON files that outlive a reboot. A failing flash must never stop an alarm."""

import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def load(name: str, default: "Any") -> "Any":
    try:
        with open(name) as file:
            content = json.load(file)
    except (OSError, ValueError):
        return default
    return content if type(content) is type(default) else default


def save(name: str, content: object) -> None:
    try:
        with open(name + ".new", "w") as file:
            json.dump(content, file)
        os.rename(name + ".new", name)
    except (OSError, MemoryError) as error:
        print("cannot write", name, error)
