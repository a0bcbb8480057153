"""Runs generated programs in Python, in both tiers, and from the cache in a new process, and compares them all.

python tests/differential.py FIRST_SEED COUNT
"""

import hashlib
import json
import logging
import os
import re
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path
from unittest.mock import patch

import numpy as np
from programs import ROUNDS, program

from playchain.driver import Driver
from playchain.episodes import recipes, specialising
from playchain.errors import InputError
from playchain.native import report_compiling
from playchain.workspace.plan import make_plan

BATCH = 100


class _Notes(logging.Handler):
    def __init__(self):
        super().__init__()
        self.said = []

    def emit(self, record):
        self.said.append(record.getMessage())


def outcome(workspace, engine, agent="subject", *, opponent="random", rounds=ROUNDS, **settings):
    """All that two matches leave behind, with the error that ended them, and what was said on the way."""
    simulation = {"schedule": "duel", "agents": [agent, opponent]}
    notes, compiled, logger = _Notes(), [], logging.getLogger("playchain")
    logger.addHandler(notes)
    try:
        with warnings.catch_warnings(action="ignore"), report_compiling(compiled.append):
            plan = make_plan(simulation, {"episode_length": rounds, **settings}, workspace=workspace)
            driver, error = Driver(plan, engine), ""
            try:
                driver.run(2)
            except InputError as failure:
                error = str(failure)
    finally:
        logger.removeHandler(notes)
    me, world = driver.world.population.me(0), driver.world
    # A NaN's sign and payload mean nothing, in Python either.
    values = {name: np.asarray(getattr(me, name)) for name in (*plan.entrants[0].kind.fields, "move", "_stream")}
    values = {
        name: np.where(array != array, np.nan, array) if array.dtype == float else array
        for name, array in values.items()
    }
    digests = {name: hashlib.sha256(array.tobytes()).hexdigest()[:8] for name, array in values.items()}
    return {
        "result": {"error": error, "moves": world.arena.history(0).tolist(), **digests},
        "compiled": world.population.blueprints[0].compiled,
        "specialised": bool(world.arena.record.specialised),
        "from_cache": agent not in compiled,
        "handed_over": world.population.blueprints[0].handed_over.total(),
        "notes": notes.said,
    }


def in_second_tier(workspace, seed):
    """An even seed gets a loop for its own pair, and an odd one a loop that chooses among the cast."""
    line_ups = 0 if seed % 2 else recipes.MAX_LINE_UPS
    with (
        patch.dict(os.environ, {specialising.VARIABLE: "always"}),
        patch.multiple(recipes, MAX_LINE_UPS=line_ups, _MANY_ROUNDS=ROUNDS),
    ):
        return outcome(workspace, "auto", seed=seed)


def compare(folder, seeds, tier_every=1):
    """For each seed: "same", "same, in Python", "same, partly in Python" or "different", and any note."""
    found = {}
    for seed in seeds:
        path = Path(folder, str(seed), "behaviors", "subject.py")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(program(seed))
        found[seed] = [outcome(path.parents[1], engine, seed=seed) for engine in ("python", "auto")]
        is_specialised = found[seed][1]["compiled"] and seed % tier_every == 0
        found[seed].append(in_second_tier(path.parents[1], seed) if is_specialised else None)
    compiled = [str(seed) for seed in seeds if found[seed][1]["compiled"]]
    again = subprocess.run(
        [sys.executable, __file__, "--again", str(folder), *compiled], capture_output=True, text=True
    )
    assert again.returncode == 0, again.stderr
    warm = dict(zip(map(int, compiled), map(json.loads, again.stdout.splitlines()), strict=True))
    return {seed: _verdict(*found[seed], warm.get(seed)) for seed in seeds}


def _verdict(python, cold, second_tier, warm):
    note = " ".join(cold["notes"]) or python["result"]["error"]
    runs = [run["result"] for run in (python, cold, second_tier, warm) if run]
    if second_tier and not second_tier["specialised"]:
        return "different", f"it has no second tier: {second_tier['notes']}"
    if any(run != runs[0] for run in runs) or (warm and not warm["from_cache"]):
        names = [name for name in runs[0] if any(run[name] != runs[0][name] for run in runs)]
        return "different", str({name: [run[name] for run in runs] for name in names} or "it was not cached")
    if not cold["compiled"]:
        return "same, in Python", note
    return "same, partly in Python" if cold["handed_over"] else "same error" if note else "same", note


def main(first, count):
    counts = Counter()
    for start in range(first, first + count, BATCH):
        with tempfile.TemporaryDirectory() as folder:
            for seed, (verdict, note) in compare(folder, range(start, min(start + BATCH, first + count))).items():
                counts[verdict] += 1
                if verdict in ("different", "same, in Python"):
                    print(seed, verdict, re.sub(re.escape(folder + os.sep) + r"\d+.behaviors.", "", note), sep=": ")
        print(dict(counts), flush=True)
    return 1 if counts["different"] else 0


if __name__ == "__main__":
    logging.getLogger("playchain").propagate = False
    if sys.argv[1] == "--again":
        for seed in sys.argv[3:]:
            print(json.dumps(outcome(Path(sys.argv[2], seed), "auto", seed=int(seed))))
    else:
        sys.exit(main(*map(int, sys.argv[1:])))
