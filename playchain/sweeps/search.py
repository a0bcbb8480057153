"""Optuna's search for the best settings."""

import math
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from playchain.errors import InputError
from playchain.sweeps.axes import Axis, tidy
from playchain.sweeps.points import Run
from playchain.sweeps.validation import Sweep

TRIALS_AT_ONCE = 8
"""Fixed, and not the number of workers, so that a search takes the same path on any machine and after a resume."""


def import_optuna() -> Any:
    try:
        import optuna
    except ImportError:
        raise InputError("a search needs Optuna: pip install optuna") from None
    return optuna


def waves(sweep: Sweep, scores: Mapping[Run, float]) -> Iterator[list[Run]]:
    """The runs of a few trials at a time. Each wave's `scores` must be in before the next is asked for."""
    optuna, spec = import_optuna(), sweep.definition.spec
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            sampler = optuna.samplers.TPESampler(seed=sweep.seed % 2**32, constant_liar=True)
        study = optuna.create_study(sampler=sampler, direction="minimize" if spec.minimize else "maximize")
        for begun in range(0, spec.samples or 0, TRIALS_AT_ONCE):
            trials = []
            for _ in range(min(TRIALS_AT_ONCE, (spec.samples or 0) - begun)):
                trial = study.ask()
                point = tuple(_suggested(trial, axis, sweep) for axis in sweep.definition.axes)
                trials.append((trial, sweep.runs.add(point)))
            yield [run for _, runs in trials for run in runs]
            for trial, runs in trials:
                values = [scores.get(run, math.nan) for run in runs]
                if all(map(math.isfinite, values)):
                    study.tell(trial, math.fsum(values) / len(values))
                else:
                    study.tell(trial, state=optuna.trial.TrialState.FAIL)
    finally:
        optuna.logging.set_verbosity(verbosity)


def _suggested(trial: Any, axis: Axis, sweep: Sweep) -> Any:
    """A distribution is searched by its quantiles, so that it says where to look first."""
    if not axis.count:
        share = tidy([trial.suggest_float(axis.name, 0.0, 1.0)])
        return sweep.space.quantiles(axis, np.array(share))[0]
    cells = sweep.space.listed[axis.name]
    if sweep.space.type_of(axis.name) in (int, float):
        return sorted(cells)[trial.suggest_int(axis.name, 0, len(cells) - 1)]
    return cells[trial.suggest_categorical(axis.name, range(len(cells)))]
