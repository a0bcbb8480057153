"""`playchain check`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from playchain.cli import options
from playchain.errors import InputError

if TYPE_CHECKING:
    from playchain.workspace.plan import Plan
    from playchain.workspace.workspace import Workspace


def check(
    simulation: Annotated[str | None, typer.Argument(help="The one whose settings to show. By default ipd_q.")] = None,
    assignments: options.Set = None,
    workspace: options.WorkspaceFolder = None,
    as_json: options.Json = False,
) -> None:
    """Validate the workspace, and show each setting and its source."""
    from playchain.analysis.reports import TextTable
    from playchain.api import plan_for
    from playchain.base.files import short_path
    from playchain.driver import report_notes
    from playchain.settings import plain, shown
    from playchain.workspace.plan import DEFAULT_SIMULATION
    from playchain.workspace.workspace import Workspace

    opened = Workspace(workspace)
    overrides = options.overrides(assignments)
    plan = _plan_of_sweep(simulation, overrides, opened) if simulation else None
    if plan:
        report_notes(plan)
    plan = plan or plan_for(simulation or DEFAULT_SIMULATION, overrides, opened, options.ORIGIN)
    if problems := _problems(opened):
        raise InputError("\n".join(problems))
    settings = _effective(plan)
    if as_json:
        print(
            json.dumps(
                {name: {"value": value, "source": origin} for name, value, origin in settings}, default=plain, indent=2
            )
        )
        return
    rows = [
        [name, shown(value).strip('"'), origin + ", not used here" * (name in plan.layers.unused)]
        for name, value, origin in settings
    ]
    print(TextTable(f"Settings of {plan.name}", ["setting", "value", "from"], rows, left=3))
    unread = [f"{short_path(path)} is not read: {reason}." for path, reason in opened.stray_files]
    print(f"\nNo problem in {opened.root}" + (", but " + " ".join(unread) if unread else "."))


def _plan_of_sweep(name: str, overrides: dict[str, Any], workspace: "Workspace") -> "Plan | None":
    """That of its first point, once all are checked. None if the name is not a sweep's."""
    from playchain.sweeps.definition import read_definition
    from playchain.sweeps.validation import Sweep

    is_folder = Path(name).is_dir() and name not in workspace.names("simulations")
    if is_folder or not workspace.is_sweep(name):
        return None
    return Sweep(read_definition(name, None, overrides, workspace=workspace, origin=options.ORIGIN)).first_plan()


def _effective(plan: "Plan") -> list[tuple[str, Any, str]]:
    """A value that all its readers share is listed once. Otherwise it is listed for each agent."""
    from playchain.settings import shown

    rows = [(name, source.value, source.origin) for name, source in plan.sources.items()]
    readers: dict[str, dict[str, Any]] = {}
    for agent, sources in plan.agent_sources.items():
        for name, source in sources.items():
            readers.setdefault(name, {})[agent] = source
    for name, sources in readers.items():
        first = next(iter(sources.values()))
        if any(
            source.origin != first.origin or shown(source.value) != shown(first.value) for source in sources.values()
        ):
            rows += [(f"agents.{agent}.{name}", source.value, source.origin) for agent, source in sources.items()]
        elif name not in plan.sources or plan.sources[name].origin != first.origin:
            rows.append((name, first.value, first.origin))
    return rows


def _problems(workspace: "Workspace") -> list[str]:
    """In each of the user's simulations, sweeps and agents. An agent must suit some game, or a world."""
    from playchain.workspace.plan import make_plan
    from playchain.workspace.roster import NotForGroups

    def problem(simulation: Any) -> str:
        try:
            if not (isinstance(simulation, str) and _plan_of_sweep(simulation, {}, workspace)):
                make_plan(simulation, workspace=workspace)
        except InputError as error:
            return str(error)
        return ""

    def with_random(game: str, agent: str) -> str:
        """A game for groups takes another schedule, in which the one agent fills every seat."""
        pair = {"game": game, "agents": [agent, "random"]}
        try:
            make_plan(pair, workspace=workspace)
        except NotForGroups:
            return problem({**pair, "schedule": "group", "agents": [agent]})
        except InputError as error:
            return str(error)
        return ""

    # An error in a global that the simulation leaves to its default would not say which simulation has it.
    found = [
        f"in {name}, {text}" if (text := problem(name)).startswith(("default:", "bundled")) else text
        for name in workspace.own.names("simulations")
    ]
    games = sorted(workspace.names("games"), key=lambda name: name != "ipd")
    own = [] if workspace.own.is_bundled else workspace.own.names("games", (".py",))
    found += [with_random(game, "random") for game in games if workspace.is_table(game) or game in own]
    for name in [] if workspace.own.is_bundled else workspace.own.names("agents"):
        in_games = (with_random(game, name) for game in games)
        if all(in_games) and problem({"schedule": "activation", "agents": [name]}):
            found.append(problem({"agents": [name, "random"]}))
    return [text for text in dict.fromkeys(found) if text]
