import csv
import random
import threading
from functools import cache

import pytest
from hex.brute_force import adjacent, can_join, can_win, edge, empty_cells, random_position, winning_moves

from playchain.games.board import FIRST, SECOND
from playchain.hex.engine import explanation, links
from playchain.hex.engine.grid import POINTS, new_grid, to_cell, to_point
from playchain.hex.engine.solver import Solver
from playchain.hex.engine.templates import TEMPLATES, shape
from playchain.hex.game import HexGame, Position
from playchain.hex.puzzles import load_puzzles
from playchain.search.budget import Budget, Meter

PLENTY = Budget(simulations=1_000_000)
solver = cache(lambda size: Solver(size, 16))


@pytest.mark.slow
@pytest.mark.parametrize(("size", "empty", "cases"), [(2, 3, 10), (3, 7, 40), (4, 9, 60), (5, 10, 25), (13, 10, 5)])
def test_the_solver_and_its_proofs_agree_with_brute_force(size, empty, cases):
    rng = random.Random(size)
    for _ in range(cases):
        position = random_position(rng, size, rng.randint(empty - 2, empty))
        expected = winning_moves(position)
        solution = solver(size).solve(position, PLENTY)
        assert (solution.winning_moves, solution.unknown_moves) == (expected, [])
        assert solution.winner == (position.player if expected else 1 - position.player)
        proof = solver(size).prove(position, Meter(PLENTY))
        assert can_win(position, proof.winner, proof.cells)


def test_the_winning_openings_to_six_by_six(reference):
    for row in csv.DictReader((reference / "hex_openings.csv").read_text().splitlines()):
        if (size := int(row["size"])) <= 6:
            position = Position.of(size)
            solution = solver(size).solve(position, PLENTY)
            assert {*map(position.name, solution.winning_moves)} == {*row["winning_first_moves"].split()}


def test_the_solver_never_contradicts_the_reference_puzzles(reference):
    complete = 0
    for puzzle in load_puzzles(reference / "hex_puzzles.csv"):
        solution = solver(puzzle.position.size).solve(puzzle.position, Budget(simulations=400))
        assert solution.winner in (None, puzzle.position.player)
        assert {*solution.winning_moves} <= puzzle.winning_moves <= {*solution.winning_moves, *solution.unknown_moves}
        complete += not solution.unknown_moves
    assert complete > 60


def test_a_tiny_table_changes_no_answer():
    position = Position.of(5)
    assert Solver(5, 0.001).solve(position, PLENTY).winning_moves == solver(5).solve(position, PLENTY).winning_moves


def test_out_of_time_or_stopped_it_says_unknown():
    stop = threading.Event()
    stop.set()
    for solution in (
        solver(11).solve(Position.of(11), Budget(simulations=20)),
        solver(11).solve(Position.of(11), PLENTY, stop),
    ):
        assert (solution.winner, solution.winning_moves, len(solution.unknown_moves)) == (None, [], 121)


def test_opening_rules():
    def solve(rule, *moves):
        game = HexGame(3, rule)
        for move in moves:
            game.play(move)
        solution = solver(3).solve(game.position, PLENTY)
        return solution.winner, " ".join(map(game.name, solution.winning_moves))

    assert solve("no_centre") == (FIRST, "c1 a2 c2 a3")
    assert solve("swap") == (SECOND, "")
    assert solve("swap", "b2") == (SECOND, "swap")
    assert "swap" not in solve("swap", "a1")[1]


def claims(position, player):
    """Every connection that H-search accepts, as the cells of its ends, its key and its carrier."""
    size, store = position.size, links.new_links(grid := new_grid(position))
    explanation._connect(store, grid, player, False)

    def cells_of(node):
        own = {cell for cell in range(size * size) if store.node[to_point(size, cell)] == node}
        return own | edge(size, player, node == links.FAR_EDGE) if node in (links.NEAR_EDGE, links.FAR_EDGE) else own

    for anchor, node in zip(*store.pair.nonzero(), strict=True):
        row = store.rows[store.pair[anchor, node]]
        for start, count, semi in ((links.FULLS, links.FULL_COUNT, False), (links.SEMIS, links.SEMI_COUNT, True)):
            for at in range(start, start + 2 * row[count], 2):
                carrier = explanation._cells(store, position, row[at], row[at + 1])
                lone = {to_cell(size, int(node))} if node < POINTS else set()
                yield cells_of(anchor + POINTS), cells_of(node), lone, carrier, semi


@pytest.mark.parametrize(("size", "empty"), [(4, 12), (5, 17), (6, 22)])
def test_brute_force_refutes_no_connection(size, empty):
    rng, checked = random.Random(size), 0
    for _ in range(6):
        position, player = random_position(rng, size, empty), rng.randrange(2)
        found = [claim for claim in claims(position, player) if 2 <= len(claim[3]) <= 9]
        for starts, goals, lone, carrier, semi in rng.sample(found, min(len(found), 25)):
            assert not lone & carrier
            assert can_join(size, {*position.stones(player), *lone}, carrier, starts, goals, semi)
            checked += 1
    assert checked > 50


@pytest.mark.parametrize("name", TEMPLATES)
def test_each_edge_template_holds_and_needs_all_its_cells(name):
    size = 9
    stone, *free = [(size - 1 - line) * size + (at + line) // 2 for line, at in shape(TEMPLATES[name])]
    column = range(stone % size, stone + 1, size)
    assert all(set(adjacent(size, cell)) & {stone, *free} for cell in free)
    plain = Solver(size, 16, templates=False)

    def winner(free):
        cells = bytes(1 if cell in column else 0 if cell in free else 2 for cell in range(size * size))
        return plain.prove(Position(cells + Position.of(size).cells[-3:], SECOND), Meter(PLENTY)).winner

    assert winner(free) == FIRST
    assert all(winner(set(free) - {cell}) == SECOND for cell in free)


def test_a_win_is_explained_by_its_bridges():
    position = Position.of(5, ["d2", "c4"], ["a1", "e5"], SECOND)
    connection = explanation.winning_connection(position)
    assert (connection.player, connection.key) == (FIRST, None)
    assert [{*map(position.name, link.cells)} for link in connection.links] == [
        {"d1", "e1"},
        {"c3", "d3"},
        {"b5", "c5"},
    ]
    assert explanation.winning_connection(Position.of(11)) is None


def test_explanations_hold_against_brute_force():
    rng = random.Random(1)
    for _ in range(25):
        position = random_position(rng, 5, 11)
        if connection := explanation.winning_connection(position):
            assert connection.cells <= set(empty_cells(position))
            assert can_win(position, connection.player, connection.cells)
            assert sum(len(link.cells) for link in connection.links) <= len(connection.cells)
