"""Collections, and that saving loses nothing."""

import re
from collections import Counter
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playchain.errors import InputError
from playchain.games.board import FIRST, SECOND
from playchain.hex.game import HexGame
from playchain.hex.sgf import Collection, load_sgf, read_sgf, save_sgf, write_sgf

PEOPLE = ("play", "hex", "--black", "human")
CLUB = """Our club's games

(;FF[4]EV[one]PB[[x] ann]PW[bo]SZ[3]SO[https://www.littlegolem.net];W[aa])

(;FF[4]EV[two]PB[cy]PW[di]SZ[3]SO[https://www.littlegolem.net];W[ab];B[swap])

(;FF[4]EV[three]PB[ed]PW[flo]SZ[3]RE[W]SO[https://www.littlegolem.net];W[bb])
"""
STUDY = """(;FF[4]GM[11]SZ[4]DT[2024-01-02]RE[B+Resign]C[a \\] b]
;B[b2]BL[60];W[c2]WL[55];C[think](;B[a3]C[best](;W[a4])(;W[d4]))(;B[d1]LB[a1:x]))"""


def moves(game):
    return " ".join(game.name(turn.move) for turn in game.history)


def facts(game):
    return game.position.cells[: game.size**2], game.to_move, moves(game), game.winner, game.names


def test_a_collection_is_counted_listed_and_picked_from(cli, write):
    write("club.sgf", CLUB)
    assert [moves(game) for game in Collection.load("club.sgf")] == ["a1", "a2 swap", "b2"]
    assert "holds 3 games, and only the first was read" in cli(*PEOPLE, "--load", "club.sgf").err
    assert cli("solve", "club.sgf", "--list").out.splitlines()[2] == "   3  ed v flo, size 3, three, result W"
    status, out, err = cli(*PEOPLE, "--load", "club.sgf", "--game", "3")
    assert (status, out.splitlines()[-1], err) == (0, "White wins as recorded.", "")
    assert "winner: first" in cli("solve", "club.sgf", "--game", "3").out
    for number in (0, 4):
        assert "it holds 3 games" in cli("solve", "club.sgf", "--game", number).err


def test_a_bad_game_spoils_no_other():
    games = Collection("(;GM[11];B[a1] oops)\n(;GM[11];B[b1])\n(;GM[1])\n(;GM[11]\n;B[c1", "mixed.sgf")
    assert (len(games), moves(games.game(2))) == (4, "b1")
    for number, message in (
        (1, "sgf:1: unexpected"),
        (3, "sgf:3: this is a record of another"),
        (4, "sgf:5: the prop"),
    ):
        with pytest.raises(InputError, match=message):
            games.game(number)


def test_a_file_has_at_most_10_000_games():
    assert len(Collection("(;)" * 10_000)) == 10_000
    with pytest.raises(InputError, match="limit of 10,000 games"):
        Collection("(;)" * 10_001)


def test_playing_on_in_a_collection_adds_only_the_new_moves(cli, folder):
    path = folder / "club.sgf"
    path.write_bytes(original := CLUB.replace("\n", "\r\n").encode())
    cli(*PEOPLE, "--load", path, "--save", path)
    assert path.read_bytes() == original
    cli(*PEOPLE, "--load", path, "--game", 2, "--save", path, typed="c1\na1\nundo\nc3\n")
    assert path.read_text() == CLUB.replace(";B[swap]", ";B[swap]\n;W[ca];B[cc]")


def test_two_games_of_one_file_are_both_saved_back(write):
    games = list(Collection.load(write("club.sgf", CLUB)))
    for game in games[:2]:
        game.play("c3")
        save_sgf(game, "club.sgf")
    assert [moves(game) for game in Collection.load("club.sgf")] == ["a1 c3", "a2 swap c3", "b2"]


def test_moves_taken_back_become_a_variation_with_their_result():
    game = read_sgf(STUDY)
    assert write_sgf(game) == STUDY + "\n"
    for _ in range(3):  # the result, a4 and a3
        game.undo()
    game.play("c1")
    assert write_sgf(game) == (
        "(;FF[4]GM[11]SZ[4]DT[2024-01-02]C[a \\] b]\n;B[b2]BL[60];W[c2]WL[55];C[think]\n(;B[c1])\n"
        "(;RE[B+Resign](;B[a3]C[best](;W[a4])(;W[d4]))(;B[d1]LB[a1:x])))\n"
    )


def test_a_loaded_game_takes_new_names_and_a_new_position():
    game = read_sgf(STUDY)
    game.names = ("Zoë", "")
    game.set_up({0: SECOND, 5: None}, FIRST)
    game.play("d1")
    assert facts(read_sgf(write_sgf(game))) == facts(game) and "C[best]" in write_sgf(game)


def test_a_new_opening_rule_replaces_only_one_of_ours():
    for stated, saved in (("free", "swap"), ("Club rules", "Club rules")):
        game = read_sgf(f"(;GM[11]RU[{stated}])")
        game.set_opening_rule("swap")
        assert write_sgf(game) == f"(;GM[11]RU[{saved}])\n"


RECORDS = [
    STUDY,
    "(;FF[4]SZ[4]RE[W]SO[littlegolem];W[ab];B[swap];W[cc];B[resign])",
    "(;GM[11]SZ[4]B[a1]RE[?];AW[b1]C[set];W[c1];B[resign];B[d1];)",
    "(;GM[11]SZ[3]RE[B+];B[a1];W[b1];B[a2];W[b2];B[a3]C[won])",
    "(;GM[11]SZ[3])",
]


@settings(max_examples=400)
@given(st.sampled_from(RECORDS), st.lists(st.integers(0, 5), min_size=6, max_size=6), st.randoms())
def test_any_changes_come_back_and_every_property_stays(text, counts, rng):
    def properties(text):
        return Counter(re.findall(r"[A-Z]+\[[^\]]*\]", text))

    for undone, played in zip(counts[::2], counts[1::2], strict=True):
        game = read_sgf(text)
        with suppress(InputError):
            for _ in range(undone):
                game.undo()
        with suppress(InputError):
            for _ in range(played):
                game.play(rng.choice([*game.position.legal_moves(), "resign"]))
        before, text = text, write_sgf(game)
        assert facts(read_sgf(text)) == facts(game)
        assert not properties(before) - properties(text)


@pytest.mark.parametrize("held", [CLUB, STUDY, "my shopping list"])
def test_a_file_that_holds_something_else_is_refused(cli, write, held):
    path = write("held.sgf", held)
    with pytest.raises(InputError, match="would be lost"):
        save_sgf(HexGame(3), path)
    assert cli(*PEOPLE, "--save", path).status == 2
    assert "would be lost" in cli(*PEOPLE, typed="save held.sgf\n").out
    assert path.read_text() == held


def test_a_program_may_write_over_a_plain_record_of_ours_but_a_command_does_not(cli):
    cli(*PEOPLE, "--save", "game.sgf", typed="a1\n")
    assert "holds another game" in cli(*PEOPLE, "--save", "game.sgf", typed="b1\n").err
    assert moves(load_sgf("game.sgf")) == "a1"
    save_sgf(HexGame(3), "game.sgf")
    assert load_sgf("game.sgf").size == 3


def test_a_save_that_could_not_be_read_back_is_refused(write):
    game = read_sgf("(;GM[11]AP[HexGui:0.9]SZ[3];B[a2];W[swap-pieces])")
    game.undo()
    game.play("swap")
    with pytest.raises(InputError, match="would read the new moves otherwise"):
        save_sgf(game, "old.sgf")
    game = load_sgf(write("full.sgf", f"(;GM[11]C[{'x' * 999_985}])"))
    game.play("a1")
    with pytest.raises(InputError, match="limit of 1 MB"):
        save_sgf(game, "full.sgf")


SCRAPS = ["(;", ")", ";", "(", "]", "[", "\\", "\n", "é", "B[a1]", "W[b2]", "W[aa]", "B[swap]", "W[swap-pieces]"]
SCRAPS += ["W[resign]", "RE[W+T]", "RE[", "PB[x]y]", "AB[b1]", "PL[W]", "CA[gbk]", "CA[hex]", "SZ[2]", "AP[HexGui:0.9]"]


@pytest.mark.slow
def test_damaged_collections_are_read_or_refused_and_never_shrink(folder):
    @settings(max_examples=500)
    @given(st.lists(st.tuples(st.integers(0, 400), st.sampled_from(SCRAPS)), max_size=4), st.integers(1, 4))
    def check(damage, number):
        text = CLUB + STUDY
        for at, scrap in damage:
            text = text[:at] + scrap + text[at:]
        (folder / "club.sgf").write_bytes(text.encode())
        try:
            titles = Collection.load("club.sgf").titles()
            game = load_sgf("club.sgf", number)
            game.undo()
            save_sgf(game, "club.sgf")
        except InputError:
            assert (folder / "club.sgf").read_bytes() == text.encode()
        else:
            assert len(Collection.load("club.sgf")) == len(titles)
            assert facts(load_sgf("club.sgf", number)) == facts(game)

    check()
