"""The full fault campaign: `make chaos`. Its sites run side by side, each upgraded from the release."""

import argparse
import json
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path

from tests.chaos.campaign import run_campaign
from tests.chaos.legacy import make_legacy
from tests.chaos.steps import SWAPS

DEFAULTS = {
    "faults": (1000, "in all"),
    "readings": (1_200_000, "in all"),
    "sites": (6, "each with its own gateway, broker and InfluxDB"),
    "tags": (50, "at each site"),
    "released": (200_000, "readings in the folder that each site starts from"),
    "seed": (0, "of the first site"),
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m tests.chaos", description=__doc__)
    for name, (default, meaning) in DEFAULTS.items():
        parser.add_argument(f"--{name}", type=int, default=default, help=f"{meaning} (%(default)s)")
    given, audited = parser.parse_args(), Counter()
    with tempfile.TemporaryDirectory() as root, ProcessPoolExecutor(given.sites) as pool:
        legacy, campaigns = make_legacy(Path(root), given.released, given.tags), {}
        for site in range(given.sites):
            share = len(range(site, given.faults, given.sites)), given.readings // given.sites, given.tags
            seed = given.seed + site
            campaigns[pool.submit(run_campaign, Path(root, str(seed)), *share, seed, legacy)] = seed
        for campaign in as_completed(campaigns):
            print(f"Seed {campaigns[campaign]}: {campaign.exception() or 'passed'}", file=sys.stderr)
        for campaign in campaigns:
            audited += campaign.result()
    print(json.dumps(audited, indent=2, sort_keys=True))
    if missed := [kind for kind in SWAPS if not audited[f"during {kind}"]]:
        sys.exit(f"No fault struck during {' or '.join(missed)}")


if __name__ == "__main__":
    main()
