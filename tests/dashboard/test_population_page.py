"""The Population and Play pages in a real browser."""

import re

import pytest

from playchain import run
from playchain.learning.files import table_to_text

MARKUP = "<b>x</b>"
LEAGUE = f"""\
schedule: SCHEDULE
agents: [{{agent: tit_for_tat, name: "{MARKUP}"}}, defector, alternator]
globals: {{episode_length: 6}}
"""


def moves(card, side):
    return "".join(card.locator(f'[data-side="{side}"] .played').all_text_contents())


def test_a_tournament_and_one_of_its_matches(open_tab, expect):
    tab = open_tab("population")
    tab.click("None")
    expect(tab.button("Run tournament")).to_be_disabled()
    for name in ("grudger", "defector", "alternator"):
        tab.page.get_by_role("checkbox", name=name, exact=True).click()
        tab.settle()
    tab.enter("episode_length", 6)
    tab.click("Run tournament")

    # By hand: defector makes 10 against grudger and 18 against alternator, grudger 5 and 15, alternator 3 and 10.
    ranking = tab.card("Ranking")
    expect(ranking.locator(".agent")).to_have_text(["defector", "grudger", "alternator"])
    expect(ranking.locator(".score")).to_have_text([f"{total / 12:.3f} ± 0.000" for total in (28, 20, 13)])

    tab.page.locator('[data-cell="1,2"]').click()
    expect(tab.card("Match").locator(".who strong")).to_have_text(["15", "10"])
    assert (moves(tab.card("Match"), 0), moves(tab.card("Match"), 1)) == ("ccdddd", "cdcdcd")
    cell = tab.page.locator('[data-cell="1,2"]').bounding_box()
    assert tab.page.locator(".outline.picked").bounding_box() == pytest.approx(cell, abs=1)


def test_markup_in_a_name_stays_text_in_tables_and_tooltips(open_tab, expect, workspace):
    (workspace / "simulations").mkdir()
    for schedule in ("round_robin", "replicator"):
        (workspace / "simulations" / f"my_{schedule}.yaml").write_text(LEAGUE.replace("SCHEDULE", schedule))
    tab = open_tab("population")
    injected = tab.page.locator("b", has_text=re.compile("^x$"))
    tab.select("Simulation", "my_round_robin")
    tab.click("Run tournament")
    expect(tab.card("Ranking").locator(".agent").nth(2)).to_have_text(MARKUP)
    tab.page.locator('[data-cell="2,0"]').click()
    expect(tab.page.get_by_role("tooltip")).to_contain_text(MARKUP)
    expect(tab.card("Match")).to_contain_text(MARKUP)
    expect(injected).to_have_count(0)

    tab.pick("Evolution")
    tab.select("Simulation", "my_replicator")
    tab.click("Step")
    tab.card("Shares over Time").locator("svg").hover()
    expect(tab.page.get_by_role("tooltip")).to_contain_text(MARKUP)
    expect(injected).to_have_count(0)


def test_the_grid_moves_and_shows_the_models_cells(open_tab, expect):
    tab = open_tab("population")
    tab.pick("Spatial")
    blue_share = """canvas => {
        const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        return data.filter((red, at) => at % 4 === 0 && red === 0).length / (data.length / 4);
    }"""
    assert tab.page.locator("canvas").evaluate(blue_share) == 0.9
    tab.page.get_by_text("More settings").click()
    tab.enter("steps", 5)
    tab.click("Start")
    expect(tab.card("Generation 5")).to_be_visible()

    shares = run("ipd_spatial", steps=5).table("shares")
    share = shares[shares.agent == "cooperator"].share.iloc[-1]
    assert tab.page.locator("canvas").evaluate(blue_share) == share < 0.5
    expect(tab.page.locator('[data-type="cooperator"] strong')).to_have_text(re.compile(f"{int(100 * share)}"))


def test_invasions_stand_beside_their_exact_chances(open_tab, expect):
    tab = open_tab("population")
    tab.pick("Invasion")
    tab.click("None")
    for name in ("cooperator", "tit_for_tat"):
        tab.page.get_by_role("checkbox", name=name, exact=True).click()
        tab.settle()
    tab.enter("population_size", 4)
    tab.click("Run invasions")
    # These two always cooperate, so only drift acts: one in four.
    expect(tab.card("Report").locator("table").first.locator("td:last-child")).to_have_text(["0.250", "0.250"])
    expect(tab.page.get_by_alt_text("fixation")).to_be_visible()


def test_structures_rest_points_and_fingerprints(open_tab, expect):
    tab = open_tab("population")
    tab.pick("Evolution")
    tab.select("Simulation", "pennies_two_populations")
    tab.click("Step")
    expect(tab.card("Shares over Time")).to_contain_text("Share of the second population")
    tab.click("Analyse")
    expect(tab.card("Report").locator("tr", has_text="neutral")).to_contain_text("50.0% match_heads")
    expect(tab.page.get_by_alt_text("flow")).to_be_visible()

    tab.select("Simulation", "ipd_mutation_cycle")
    tab.select("Space", "grid")
    expect(tab.card("Grid")).to_contain_text("5 \u00d7 4 cells")

    tab.pick("Invasion")
    tab.select("Space", "cycle")
    tab.enter("trials", 5)
    tab.click("Run invasions")
    expect(tab.card("Report")).to_contain_text("on a graph of 10 nodes")
    expect(tab.page.get_by_alt_text("invasions")).to_be_visible()
    tab.select("Simulation", "ipd_fingerprint")
    tab.enter("resolution", 3)
    tab.click("Take fingerprints")
    expect(tab.page.get_by_alt_text("fingerprint")).to_be_visible()


def test_a_match_played_by_hand_and_a_trained_learner(open_tab, expect):
    tab = open_tab("play")
    tab.enter("episode_length", 4)
    for move in ("Cooperate", "Defect", "Cooperate"):
        tab.click(move)
    tab.page.keyboard.press("d")
    expect(tab.page.locator(".play-seat .score")).to_have_text(["13", "8"])
    assert (moves(tab.card("Moves"), 0), moves(tab.card("Moves"), 1)) == ("cdcd", "ccdc")
    expect(tab.page.get_by_role("status")).to_contain_text("against tit_for_tat is 14")

    tab.select("Opponent", "q_learner")
    tab.upload("Load table", "notes.json", b"{")
    expect(tab.message).to_have_text("notes.json:1: the file is cut short.")
    table = table_to_text(run("ipd_q", opponent="cooperator").q_tables["q_learner"])
    tab.upload("Load table", "bully.json", table.encode("utf-16"))
    expect(tab.card("Learner")).to_contain_text("Loaded from bully.json")
    for _ in range(4):
        tab.click("Cooperate")
    assert moves(tab.card("Moves"), 1)[2:] == "dd"  # it has learned to exploit a cooperator

    tab.go("Analysis")
    tab.click("Episode")
    tab.page.go_back()
    tab.click("Play the Analysis learner")
    expect(tab.card("Learner")).to_contain_text("Trained against tit_for_tat on the Analysis page")
