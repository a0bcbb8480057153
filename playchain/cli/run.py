"""`playchain run` and `playchain tournament`."""

import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from playchain.cli import options
from playchain.cli.terminal import progress_shown, stoppable, try_compiler_ahead
from playchain.errors import InputError, WorldStopped
from playchain.storage.numbering import RUNS as RUNS
from playchain.storage.numbering import new_folder as new_folder
from playchain.storage.numbering import numbered_folders as numbered_folders

if TYPE_CHECKING:
    from playchain.analysis.results import Results
    from playchain.workspace.plan import Plan

Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The folder for the results. By default a new one in runs/.")
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the run that is in --out.")]


def run(
    simulation: Annotated[
        str | None, typer.Argument(help="A name, a YAML file or an earlier run's folder. By default ipd_q.")
    ] = None,
    assignments: options.Set = None,
    seed: options.Seed = None,
    engine: options.Engine = "auto",
    out: Out = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Finish the run in --out, or the latest unfinished one.")
    ] = False,
    overwrite: Overwrite = False,
    workspace: options.WorkspaceFolder = None,
    as_json: options.Json = False,
) -> None:
    """Run a simulation, and save its results and plots."""
    with stoppable():
        try_compiler_ahead(engine)
        from playchain.api import holds_a_run, plan_for
        from playchain.workspace.plan import DEFAULT_SIMULATION

        overrides = options.overrides(assignments, seed=seed)
        if resume and out is None and simulation and holds_a_run(simulation):
            out, simulation = Path(simulation), None
        elif resume and out is None:
            out = _latest_unfinished(simulation)
        # The default simulation is never started by --resume: it only serves to check the settings against the run's.
        as_it_was = resume and simulation is None and not (overrides and out and holds_a_run(out))
        plan = None if as_it_was else plan_for(simulation or DEFAULT_SIMULATION, overrides, workspace, options.ORIGIN)
        _run_and_show(plan, out, engine, as_json, resume=resume, overwrite=overwrite)


def tournament(
    agents: Annotated[list[str] | None, typer.Argument(help="The agents. By default those of ipd_tournament.")] = None,
    others: Annotated[
        str | None, typer.Option("--with", metavar="SIMULATION", help="Also enter that simulation's agents.")
    ] = None,
    game: options.Game = "ipd",
    rounds: options.Rounds = None,
    repetitions: Annotated[
        int | None,
        typer.Option(parser=options.whole_number, metavar="N", help="Two or more give confidence intervals."),
    ] = None,
    noise: options.Noise = None,
    self_play: Annotated[
        bool | None, typer.Option("--self-play/--no-self-play", help="Each also meets its copy.")
    ] = None,
    assignments: options.Set = None,
    seed: options.Seed = None,
    engine: options.Engine = "auto",
    out: Out = None,
    overwrite: Overwrite = False,
    workspace: options.WorkspaceFolder = None,
    as_json: options.Json = False,
) -> None:
    """Play a round robin, and rank the agents."""
    with stoppable():
        try_compiler_ahead(engine)
        from playchain.api import plan_for, with_rounds

        given = options.overrides(
            assignments, seed=seed, rounds=rounds, repetitions=repetitions, noise=noise, self_play=self_play
        )
        entrants = [*(agents or ()), *([{"agents_of": others}] if others else [])]
        if not entrants and game != "ipd":
            raise InputError(f"name the agents for {game}. `playchain list agents` shows them.")
        simulation = {"game": game, "schedule": "round_robin", "agents": entrants} if entrants else "ipd_tournament"
        plan = plan_for(simulation, with_rounds(given), workspace, options.ORIGIN)
        _run_and_show(plan, out, engine, as_json, resume=False, overwrite=overwrite)


def fingerprint(
    agents: Annotated[list[str], typer.Argument(help="The agents. `playchain list agents` shows them.")],
    probe: Annotated[str, typer.Option(metavar="AGENT", help="The agent whose moves are forced.")] = "tit_for_tat",
    resolution: Annotated[
        int | None, typer.Option(parser=options.whole_number, metavar="N", help="Points along a side. By default 101.")
    ] = None,
    game: options.Game = "ipd",
    rounds: options.Rounds = None,
    repetitions: Annotated[
        int | None, typer.Option(parser=options.whole_number, metavar="N", help="Matches at a point. By default 10.")
    ] = None,
    noise: options.Noise = None,
    assignments: options.Set = None,
    seed: options.Seed = None,
    engine: options.Engine = "auto",
    out: Out = None,
    overwrite: Overwrite = False,
    workspace: options.WorkspaceFolder = None,
    as_json: options.Json = False,
) -> None:
    """Draw Ashlock's fingerprint of each agent."""
    with stoppable():
        try_compiler_ahead(engine)
        from playchain.api import fingerprint_simulation, plan_for, with_rounds

        given = options.overrides(
            assignments, seed=seed, rounds=rounds, repetitions=repetitions, noise=noise, resolution=resolution
        )
        plan = plan_for(fingerprint_simulation(agents, probe, game), with_rounds(given), workspace, options.ORIGIN)
        _run_and_show(plan, out, engine, as_json, resume=False, overwrite=overwrite)


def show(results: "Results", as_json: bool) -> None:
    from playchain.storage.records import json_text

    if not as_json:
        print(results.summary())
        return
    document = {key: results.info[key] for key in ("name", "status", "seed")}
    document |= {"folder": str(results.folder), "metrics": results.metrics, "findings": results.findings}
    if "ranking" in results.report.frames():
        document["ranking"] = results.ranking.to_dict("records")
    print(json_text(document), end="")


def _run_and_show(plan: "Plan | None", out: Path | None, engine: str, as_json: bool, **how: bool) -> None:
    from playchain.storage.running import Interrupted, run_into_folder

    folder = out or new_folder(plan.name if plan else "run")
    playing, is_shown = ExitStack(), False

    def show_at_once(results: "Results") -> None:
        nonlocal is_shown
        playing.close()
        is_shown = True
        with suppress(OSError):  # a reader that has left, such as `head`, must not cost the run its plots
            show(results, as_json)
            sys.stdout.flush()

    try:
        with playing:
            progress = playing.enter_context(progress_shown(plan.name if plan else folder.name))
            # The JSON has the run's status, which is not known before the plots are saved.
            results = run_into_folder(plan, folder, engine, progress, announce=None if as_json else show_at_once, **how)
    except Interrupted as stopped:
        if not is_shown:
            show(stopped.results, as_json)
        kept = " The earlier run stays until this one is finished." * (stopped.results.folder != folder)
        print(
            f"\nStopped early. What was done is saved.{kept} To finish: playchain run --resume --out {folder}",
            file=sys.stderr,
        )
        raise typer.Exit(1) from None
    except WorldStopped as stopped:
        raise InputError(f"{stopped}\nThe results so far are in {stopped.results.folder}") from stopped
    if not is_shown:
        show(results, as_json)
    if not as_json:
        plots = [f"{name}.png" for name in results.plot_names]
        plots += [name for name in results.info.get("files", ()) if name.endswith(".gif")]
        print(f"\nSaved in {folder}" + (f", with the plots {', '.join(plots)}" if plots else ""))


def _latest_unfinished(simulation: str | None) -> Path:
    from playchain.storage.replacements import UNFINISHED, home_of
    from playchain.storage.run_folder import COMPLETE, read_run_file

    records = [*RUNS.glob("*/run.json"), *RUNS.glob(f"*/{UNFINISHED}/run.json")]
    for path in sorted(records, key=lambda path: path.stat().st_mtime, reverse=True):
        info = read_run_file(path.parent)
        if info["status"] != COMPLETE and (simulation is None or Path(simulation).stem == info["name"]):
            return home_of(path.parent)
    raise InputError(f"{RUNS}/ has no unfinished run to resume. Name its folder with --out.")
