"""`prove`, `move_values` and `check_game`. Each takes any global as a keyword."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from playchain.analysis.proof import Proof, prove_entrant, prove_individual
from playchain.api import plan_for
from playchain.chain.blueprint import MAX_AGENT_BYTES
from playchain.driver import Driver
from playchain.errors import InputError
from playchain.games.board import BoardGame
from playchain.games.conformance import Conformance, check_conformance
from playchain.games.states import BoardStates
from playchain.search.minimax import Minimax
from playchain.workspace.entries import SELF


def prove(
    agent: Any,
    side: int | str = "second",
    *,
    game: str = "tictactoe",
    exploring: bool = False,
    workspace: str | Path | None = None,
    **globals: Any,
) -> Proof:
    """An agent's exact chances against a random opponent, and a game that beats it if there is one.

    `agent` is a name, a behavior, a mapping, or an agent of a Simulation as it stands. A learner does not learn
    meanwhile, and plays its best moves unless it is to go on `exploring`.
    """
    if driver := getattr(getattr(agent, "model", None), "driver", None):
        if globals:
            raise InputError(
                f"an agent of a Simulation is proved as it stands, so {next(iter(globals))} cannot be set."
            )
        return prove_individual(driver, agent.individual, driver.plan.game.side_number(side), exploring=exploring)
    plan = plan_for({"game": game, "agents": [agent, SELF]}, globals, workspace)
    return prove_entrant(plan.entrants[0], plan.game, plan.game.side_number(side), exploring=exploring)


def move_values(
    moves: str | Sequence[int | str] = (),
    *,
    game: str = "tictactoe",
    workspace: str | Path | None = None,
    **globals: Any,
) -> dict[str, int]:
    """What minimax makes of each move that can follow `moves`, for the player whose turn it then is."""
    plan = plan_for({"game": game, "agents": ["minimax", SELF]}, globals, workspace)
    with closing(Driver(plan, "python")) as driver:
        episode, values = driver.start_episode(None, None), plan.entrants[0].values
        for move in moves.replace(",", " ").split() if isinstance(moves, str) else moves:
            episode.advance(move)
        if episode.to_move is None or not isinstance(plan.game, BoardGame):
            return {}
        search = Minimax(plan.game.rules, values["minimax_depth"], values["minimax_positions"])
        return {
            plan.game.actions[0][move]: value for move, value in search.values(episode.board, episode.to_move).items()
        }


def check_game(game: str, *, workspace: str | Path | None = None, **globals: Any) -> Conformance:
    """The conformance test for a board game. It raises InputError at the first thing that is wrong."""
    plan = plan_for({"game": game, "agents": ["random", SELF]}, globals, workspace)
    if not isinstance(plan.game, BoardGame):
        raise InputError(f"{game} is a matrix game, and its file is sound. The conformance test is for board games.")
    rules = plan.game.rules
    fits = BoardStates(plan.game).count * (8 * rules.moves + 1) <= MAX_AGENT_BYTES
    too_large = "" if fits else f"a table of {rules.marks}^{rules.cells} states would be too large."
    return check_conformance(plan.game, plan.settings["seed"], too_large)
