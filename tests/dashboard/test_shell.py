"""What all pages share, in a real browser: one broad test for each kind of promise."""

import io
import re

import pandas as pd
import pytest

import playchain
from dashboard.boards import click_cell, stones
from dashboard.browsing import Server

SMALL_LAPTOP, PHONE = {"width": 1366, "height": 650}, {"width": 390, "height": 800}


def finish_a_run(tab, episodes):
    tab.enter("episodes", episodes)
    tab.pick("Full speed")
    tab.click("Start")
    tab.button("Run on").wait_for()


def test_a_run_is_kept_and_a_sweep_is_run(open_tab, expect):
    tab = open_tab()
    finish_a_run(tab, 50)
    expect(tab.card("Keep This Run").locator("code")).to_have_text("playchain run ipd_q --set episodes=50")
    name, figure = tab.download("reward_per_episode as SVG")
    assert name == "ipd_q-reward_per_episode.svg" and b"<svg" in figure
    table = pd.read_csv(io.BytesIO(tab.download("episodes as CSV")[1]))
    assert table.reward.tolist() == playchain.run(episodes=50).episodes.reward.tolist()
    tab.click("Save run")
    tab.go("Results")
    expect(tab.card("Report")).to_contain_text("50 episodes")

    tab.go("Sweep")
    tab.enter("Values of discount_factor", "0 to 1 by 0.5")
    tab.enter("Repetitions", 2)
    expect(tab.page.locator(".run-count")).to_contain_text("6 runs")
    tab.click("Start")
    expect(tab.card("Progress")).to_contain_text("6 of 6 runs")
    expect(tab.page.get_by_role("img", name="means", exact=True)).to_be_visible()


def test_a_result_is_labelled_from_what_made_it_and_can_be_brought_back(open_tab, expect):
    tab = open_tab()
    finish_a_run(tab, "1,000")
    ceiling, chart = tab.page.locator('[data-stat="Exact ceiling"]'), tab.card("Reward per Episode")
    expect(ceiling).to_contain_text("reached")
    reached = ceiling.text_content()
    for name, value in (("discount_factor", 0.1), ("episode_length", 10), ("episodes", 200)):
        tab.enter(name, value)
    tab.click("Pin")
    expect(chart.locator(".legend")).to_contain_text("run 1: ipd_q")
    expect(chart).to_contain_text(re.compile("From the next episode on: .*discount_factor 0.1"))
    expect(ceiling).to_have_text(reached)
    expect(tab.page.locator('[data-stat="Episode"]')).to_contain_text("of 1,000")

    tab.select("Simulation", "chicken_q")
    tab.click("Bring back")
    expect(tab.stat("Episode")).to_have_text("1,000")
    tab.select("Simulation", "chicken_q")
    tab.click("Episode")
    expect(tab.card("Last Match").locator(".key .move")).to_have_text(["sw", "st"])
    tab.page.get_by_text("Set aside (1)").click()
    tab.page.get_by_role("button", name="the run of 1,000 episodes").click()
    expect(tab.stat("Episode")).to_have_text("1,000")


def test_a_reload_asks_first_and_keeps_the_settings_as_does_a_lost_server(open_tab, expect, tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("reload"))
    try:
        tab = open_tab("tutorial", on=server)
        tab.act("tick", numbers=[0, 1])
        tab.go("Analysis")
        tab.enter("learning_rate", 0.4)
        tab.click("Episode")
        with tab.page.expect_event("dialog") as question:
            tab.page.once("dialog", lambda dialog: dialog.dismiss())
            tab.page.evaluate("setTimeout(() => location.reload())")
        assert question.value.type == "beforeunload"
        tab.click("Episode")
        expect(tab.stat("Episode")).to_have_text("2")
        tab.page.reload()
        expect(tab.stat("Episode")).to_have_text("0")
        expect(tab.box("learning_rate")).to_have_value("0.4")
        assert tab.faults == []

        tab.click("Episode")
        server.stop()
        notice = tab.page.locator(".v-overlay--active .v-overlay__content")
        expect(notice).to_contain_text("disconnected")
        expect(notice).to_have_css("background-color", "rgb(255, 255, 255)")
        server = Server(server.workspace, "--port", server.url.rpartition(":")[2])
        expect(tab.stat("Episode")).to_have_text("0")
        expect(tab.box("learning_rate")).to_have_value("0.4")
        tab.go("Hex")
        tab.go("Tutorial")
        expect(tab.page.locator(".hex-contents .done")).to_have_count(2)
        tab.close()
        tab.faults.clear()  # the browser logs each try at the server that was away
    finally:
        server.stop()


def test_controls_from_the_keyboard_and_on_small_screens(open_tab, expect):
    tab = open_tab()
    tab.enter("episodes", 1)
    for value in ("2", "3"):
        tab.page.get_by_role("slider", name="episodes", exact=True).press("ArrowRight")
        tab.settle()
        expect(tab.box("episodes")).to_have_value(value)
    tab.enter("episodes", "many")
    expect(tab.message).to_contain_text("episodes must be a whole number from 1 to")

    tab.go("Play")
    tab.select("Opponent", "grudger")
    opponent = tab.page.get_by_role("combobox", name="Opponent")
    opponent.press("d")
    expect(tab.page.locator(".play-seat .score")).to_have_text(["5", "0"])
    expect(opponent).to_have_value("grudger")

    tab.page.set_viewport_size(SMALL_LAPTOP)
    tab.go("Population")
    tab.click("Run tournament")
    medians = tab.card("Ranking").locator(".median")
    expect(medians).to_have_count(12)
    assert medians.all_inner_texts() == sorted(medians.all_inner_texts(), reverse=True)
    click_cell(tab, "11,0")
    match, heat_map = tab.card("Match").bounding_box(), tab.card("Pair by Pair").bounding_box()
    assert match["x"] + match["width"] <= heat_map["x"]
    expect(tab.card("Match")).to_be_in_viewport()
    tab.click("Close")
    expect(tab.card("Match")).to_have_count(0)

    tab.page.set_viewport_size(PHONE)
    tab.go("Analysis")
    expect(tab.button("Start")).to_be_in_viewport()
    tab.go("Hex")
    tab.select("Players", "Human v human")
    tab.select("Size", "19 \N{MULTIPLICATION SIGN} 19")
    for _ in range(3):
        tab.click("Zoom in")
    assert tab.page.locator('[data-cell="s19"]').bounding_box()["width"] > 40
    click_cell(tab, "s19")
    assert stones(tab) == {"s19": "white"} and tab.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    cell, stone = (tab.page.locator(part).bounding_box() for part in ('[data-cell="s19"]', "[data-stone] .face"))
    for start, length in (("x", "width"), ("y", "height")):
        assert stone[start] + stone[length] / 2 == pytest.approx(cell[start] + cell[length] / 2, abs=1)
