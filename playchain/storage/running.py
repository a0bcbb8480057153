"""A plan played to its end, into memory or into a folder."""

import signal
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from playchain.analysis.results import Results
from playchain.base.files import describe, short_path
from playchain.base.tables import Table
from playchain.driver import Driver
from playchain.errors import InputError, PlaychainError, WorldStopped
from playchain.native.stopping import stop_when_stuck
from playchain.settings import shown
from playchain.storage import repetitions
from playchain.workspace.plan import Plan

Progress = Callable[[float], None]
Announce = Callable[[Results], None]


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a run. `results` holds what was done."""

    def __init__(self, results: Results) -> None:
        super().__init__()
        self.results = results


def run_in_memory(plan: Plan, engine: str = "auto", progress: Progress | None = None) -> Results:
    tables: dict[str, list[Table]] = {}
    q_tables: dict[str, Any] = {}
    first = latest = Driver(plan, engine)

    def keep(driver: Driver) -> None:
        nonlocal latest
        latest = driver
        for name, table in driver.world.drain().items():
            tables.setdefault(name, []).append(table)
        if driver.finished and driver.world.repetition == 0:
            q_tables.update(driver.q_tables())

    with closing(first):
        try:
            if _play(first, keep, progress):
                return Results(plan, tables, q_tables)
        except WorldStopped as stopped:
            for name, table in stopped.rows.items():
                tables.setdefault(name, []).append(table)
            stopped.results = Results(plan, tables, q_tables)
            stopped.results.info["steps_done"] = stopped.steps_done
            raise
        results = Results(plan, tables, q_tables or latest.q_tables())
        results.info["steps_done"] = plan.steps if latest.world.repetition else latest.world.step
        raise Interrupted(results)


def run_into_folder(
    plan: Plan | None,
    folder: Path,
    engine: str = "auto",
    progress: Progress | None = None,
    *,
    resume: bool = False,
    overwrite: bool = False,
    announce: Announce | None = None,
) -> Results:
    """To resume, a plan is needed only if the folder holds no run yet. One unlike the folder's is refused.

    `announce` is given the results before their plots are drawn, unless the run was already complete.
    """
    from playchain.storage import claims, recorder, run_folder
    from playchain.storage.replacements import Replacement

    with claims.claimed(folder), writing_to(folder):
        replacement = Replacement(folder, run_folder.RUN_FILE, recorder.clear_run)
        earlier = run_folder.read_run_file(folder) if (folder / run_folder.RUN_FILE).exists() else None
        if plan or earlier:
            claims.check_unused(folder, "run", held=bool(earlier), may_be_held=overwrite or resume)
        if not earlier or (resume and not replacement.begun):
            return _start_or_resume(plan, folder, engine, progress, announce)

        def has_results() -> bool:
            return (replacement.path / run_folder.CHECKPOINTS).exists() or any(replacement.path.glob("*.parquet"))

        with replacement.making(resume=resume, worth_keeping=has_results):
            results = _start_or_resume(plan, replacement.path, engine, progress, announce)
        results.folder = folder
        return results


def _start_or_resume(
    plan: Plan | None, folder: Path, engine: str, progress: Progress | None, announce: Announce | None
) -> Results:
    from playchain.storage import recorder, run_folder

    begun = run_folder.read_run_file(folder) if (folder / run_folder.RUN_FILE).exists() else {}
    if resuming := bool(begun.get("copied")):
        if plan:
            _check_same_run(recorder.run_record(plan)[0]["simulation"], begun["simulation"], folder)
        if begun["status"] == run_folder.COMPLETE:
            return run_folder.load(folder)
        plan = run_folder.plan_from_folder(folder)
    if plan is None:
        raise InputError(f"{short_path(folder)}: there is no run here to resume. To start one, name its simulation.")
    with closing(Driver(plan, engine)) as driver:
        if begun and not resuming:  # it was killed before it had begun to play
            recorder.clear_run(folder)
        return _record(driver, folder, progress, announce, resuming=resuming)


def _record(
    driver: Driver, folder: Path, progress: Progress | None, announce: Announce | None, *, resuming: bool
) -> Results:
    from playchain.storage.recorder import Recorder, clear_run

    with closing(Recorder(folder, driver)) as recorder:
        if resuming:
            recorder.resume()
        else:
            recorder.begin()
        try:
            complete = _play(driver, recorder.take_slice, progress)
        except WorldStopped as stopped:
            stopped.results = recorder.keep_tables(stopped.rows, stopped.steps_done)
            raise
        except PlaychainError:
            if not (resuming or recorder.has_checkpoint):
                clear_run(folder)  # nothing was achieved, and the mended run may have the folder
            raise
        with _deferring_interrupts():
            results = recorder.end(complete=complete, announce=announce)
    if not complete:
        raise Interrupted(results)
    return results


def _play(first: Driver, take_slice: Callable[[Driver], None], progress: Progress | None) -> bool:
    """False if Ctrl-C stopped it."""
    driver = first
    with _deferring_interrupts() as interrupted, closing(repetitions.slices(first)) as slices:
        for driver in slices:
            take_slice(driver)
            if progress:
                progress(driver.share_done)
            if interrupted.is_set():
                break
    return driver.share_done >= 1


@contextmanager
def _deferring_interrupts() -> Iterator[threading.Event]:
    """The first Ctrl-C sets the event, so that work stops between two steps, unless a behavior is stuck.

    A second one is not held back.
    """
    interrupted, over = threading.Event(), threading.Event()
    ours = (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    )

    def note_interrupt(*_: Any) -> None:
        interrupted.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        stop_when_stuck(threading.main_thread(), KeyboardInterrupt, lambda: not over.is_set())

    if ours:
        signal.signal(signal.SIGINT, note_interrupt)
    try:
        yield interrupted
    finally:
        over.set()
        if ours:
            signal.signal(signal.SIGINT, signal.default_int_handler)


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PlaychainError(
            f"{short_path(folder)}: writing failed: {describe(error)}. Once that is mended, add --resume."
        ) from error


def _check_same_run(asked: Mapping[str, Any], begun: Mapping[str, Any], folder: Path) -> None:
    from playchain.storage.replacements import home_of

    new, old, folder = _by_name(asked), _by_name(begun), home_of(folder)
    for name in old:  # a global that is newer than the run cannot have been changed since
        if new.get(name) != old.get(name) and name not in ("threads", "description"):
            raise InputError(
                f"{short_path(folder)}: this run began with {name} {shown(old.get(name))}, not {shown(new.get(name))}. "
                f"To resume it as it was: playchain run --resume --out {short_path(folder)}"
            )


def _by_name(simulation: Mapping[str, Any]) -> dict[str, Any]:
    values = {"game": simulation["game"], "schedule": simulation["schedule"], **simulation["globals"]}
    values["agents"] = [agent.get("name", "self") for agent in simulation["agents"]]
    for name, agent in zip(values["agents"], simulation["agents"], strict=True):
        own = {**agent.get("globals", {}), **{key: agent.get(key) for key in ("chain", "use", "count")}}
        values |= {f"agents.{name}.{key}": value for key, value in own.items()}
    return values
