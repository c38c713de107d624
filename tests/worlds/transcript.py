"""Prints all that the monitor gives in a world: `python -m tests.worlds.transcript compiled|source SEED`."""

import json
import sys
from importlib import machinery

if __name__ == "__main__":
    form, seed = sys.argv[1:]
    if form == "source":
        source_first = machinery.FileFinder.path_hook(
            (machinery.SourceFileLoader, machinery.SOURCE_SUFFIXES),
            (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
        )
        sys.path_hooks.insert(0, source_first)
        sys.path_importer_cache.clear()

    from gateway.cli.main import is_compiled
    from tests.monitor.rig import Rig
    from tests.worlds.world import World

    def print_and_take(rig, changes, take=Rig.take):
        readings = [(each.device, each.time, each.values) for each in changes.readings]
        entries = [(each.number, each.time, each.kind, json.loads(each.body)) for each in changes.entries]
        saved = {"/".join(key): body and json.loads(body) for key, body in changes.documents.items()}
        print(
            json.dumps({"readings": readings, "entries": entries, "orders": changes.orders, "saved": saved})
        )
        take(rig, changes)

    print(json.dumps(is_compiled()))
    Rig.take = print_and_take
    world = World(int(seed))
    world.run(seconds=1800)
    world.rig.restart()
