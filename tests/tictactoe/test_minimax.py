import random

import numpy as np
import pytest
import tictactoe_oracle as oracle

import playchain
from playchain import InputError
from playchain.search.minimax import Memory, Minimax, memory_shapes, search
from playchain.workspace.plan import make_plan

OPEN_BOARDS = sorted(board for board in oracle.reachable() if not oracle.winner(board))


def arguments(board):
    return np.array(list(board), dtype=np.int8), int(oracle.mover(board)) - 1


def expected(board, depth=0):
    return {cell: oracle.move_value(board, cell, depth or 99) for cell in oracle.moves(board)}


@pytest.mark.parametrize("depth", [0, 1, 2, 5])
def test_pruning_and_the_table_change_no_value(depth):
    minimax = Minimax(make_plan("tictactoe_q").game.rules, depth)
    for board in random.Random(depth).sample(OPEN_BOARDS, len(OPEN_BOARDS)):
        assert minimax.values(*arguments(board)) == expected(board, depth), board


@pytest.mark.parametrize("function", [search, search.py_func], ids=["compiled", "python"])
def test_a_crowded_table_and_a_narrow_root_still_find_all_the_best_moves(function):
    model = playchain.Simulation("tictactoe_q")
    shapes = memory_shapes(model.driver.plan.game.rules, 0) | {"table": (16, 3)}
    memory = Memory(**{name: np.zeros(shape, dtype=np.int64) for name, shape in shapes.items()})
    for board in random.Random(0).sample(OPEN_BOARDS, 4520 if function is search else 60):
        best = function(model.driver.world.rules.handle, memory, *arguments(board), 0, 10**6, False)
        values = list(expected(board).values())
        assert best == max(values)
        assert [value == best for value in memory.values[: len(values)]] == [value == best for value in values]


@pytest.mark.parametrize("ties", ["first", "random"])
def test_the_compiled_agent_plays_a_best_move_and_takes_every_immediate_win(ties):
    model = playchain.Simulation("tictactoe_q", agents=["minimax", "random"], minimax_ties=ties, engine="compiled")
    lines, not_first = {oracle.EMPTY: ()}, 0
    for board in sorted(OPEN_BOARDS, key=lambda board: -board.count("0")):
        lines |= {oracle.after(board, cell): (*lines[board], cell) for cell in oracle.moves(board)}
        if ties == "random" and board.count("0") < 6:
            continue
        episode = (
            model.start_episode("minimax", None) if oracle.mover(board) == "1" else model.start_episode(None, "minimax")
        )
        for cell in lines[board]:
            episode.advance(cell)
        chosen, values = int(episode.advance().turns[len(lines[board]) % 2].move), expected(board)
        assert values[chosen] == max(values.values())
        assert (episode.winner is not None) == (10 in values.values())
        not_first += chosen != max(values, key=values.get)
    assert (not_first > 50) if ties == "random" else (not_first == 0)


@pytest.mark.parametrize("side", ["X", "O"])
def test_it_loses_no_line_whichever_equal_move_it_takes(side):
    proof = playchain.prove("minimax", side, minimax_ties="random")
    assert (proof.unbeatable, proof.loss) == (True, 0)


def test_each_moves_value():
    # X has 0 and 1, O has 3 and 4: win, block, or lose to the reply.
    assert playchain.move_values("0 3 1 4") == {"2": 10, "5": 0, "6": -9, "7": -9, "8": -9}
    assert playchain.move_values([0, 3, 1, 4, 2]) == {}
    with pytest.raises(InputError, match="cell 4 is taken"):
        playchain.move_values("4 4")


@pytest.mark.parametrize("stones", [2, 12, 21, 40, 127])
def test_a_long_game_that_is_lost_by_the_last_move(nim, stones):
    values = playchain.move_values(game="nim", stones=stones)
    assert {int(move): value > 0 for move, value in values.items()} == {
        taken: (stones - taken) % 4 == 1 for taken in range(1, min(stones, 3) + 1)
    }
    assert 0 not in values.values()


def test_a_large_game_is_refused_unless_the_depth_is_limited():
    with pytest.raises(InputError, match=r"too large for minimax.*minimax_depth"):
        playchain.match("minimax", "random", game="hex", size=7, minimax_positions=100_000)
    assert playchain.match("minimax", "random", game="hex", size=4, minimax_depth=4).scores[0] > 0


@pytest.mark.parametrize("size", [7, 11, 19])
def test_a_hopeless_search_is_refused_long_before_its_budget_is_spent(size):
    with pytest.raises(InputError, match="would take far more than minimax_positions"):
        playchain.move_values(game="hex", size=size)


def test_a_long_search_that_fits_is_not_taken_for_hopeless():
    def legal(board, player, move):
        return board[move] == 0

    def apply(board, player, move):
        for cell in range(81):
            if cell // 9 <= move // 9 and cell % 9 <= move % 9:
                board[cell] = 1

    def outcome(board, player, move):
        return 1 - player if move == 80 else playchain.ONGOING

    # Chomp: 2^81 boards by its looks and 48,620 in fact. On a square only the bite that leaves an L wins (Gale 1974).
    chomp = playchain.Rules(start=[0] * 81, moves=81, marks=2, legal=legal, apply=apply, outcome=outcome)
    with pytest.raises(InputError, match="took more"):
        Minimax(chomp, positions=200_000).values(chomp.start, 0)
    assert [move for move, value in Minimax(chomp).values(chomp.start, 0).items() if value > 0] == [70]
