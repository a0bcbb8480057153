"""The shell's promises in a real browser, on the pages that test_shell.py leaves out."""

import io
import shutil

import pandas as pd

from dashboard.boards import click_cell, marks, stones
from dashboard.browsing import Server, until

SPIN = """
from playchain import C, D, behavior

@behavior
def spin(me, ctx):
    while ctx.round and ctx.their_moves[0] == D:
        repr(object())  # so that it stays in Python
    me.move = C
"""
# As if the server were busy when the page asks whether its tab is still there.
ASK_FOR_THE_STATUS_LATE = """() => {
    const prototype = Object.getPrototypeOf(sockets[0]), send = prototype.send;
    prototype.send = function (message) {
        if (!String(message).includes("app-status")) return send.call(this, message);
        setTimeout(() => (send.call(this, message), (window.askedLate = true)), 1500);
    };
}"""
SEE_SOCKETS = """
window.sockets = [];
window.WebSocket = class extends WebSocket { constructor(...given) { super(...given); sockets.push(this); } };
"""


def test_a_moran_process_is_kept_and_results_follow_its_folder(open_tab, expect, workspace):
    tab = open_tab("population")
    tab.pick("Evolution")
    tab.select("Simulation", "ipd_moran")
    tab.pick("Full speed")
    for button in ("Start", "Again"):
        tab.click(button)
        tab.button("Again").wait_for()
    expect(tab.card("Keep This Run").locator("code")).to_contain_text("playchain run ipd_moran --set seed=1")
    shares = pd.read_parquet(io.BytesIO(tab.download("shares as Parquet")[1]))
    winner = shares[shares.share == 1].agent.item()
    expect(tab.page.locator(f'[data-type="{winner}"] strong')).to_have_text("100.0%")
    tab.click("Save run")
    tab.page.get_by_role("checkbox", name="alternator", exact=True).click()
    tab.click("Bring back")
    tab.enter("mutation", 0.5)
    tab.click("Step")
    expect(tab.card(f"Birth {shares.step.max() + 1:,}")).to_be_visible()

    tab.go("Results")
    expect(tab.card("Report")).to_contain_text(f"{winner} had taken over")
    shutil.rmtree(workspace / "runs")
    expect(tab.page.get_by_role("alert")).to_contain_text("is gone")
    expect(tab.card("Download")).to_have_count(0)


def test_read_only_downloads_and_a_dropped_connection(open_tab, expect, tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("shared"), "--read-only")
    try:
        tab = open_tab(on=server)
        tab.page.add_init_script(SEE_SOCKETS)
        tab.page.reload()
        tab.enter("learning_rate", 0.4)
        tab.click("Episode")
        tab.page.evaluate(ASK_FOR_THE_STATUS_LATE)
        tab.page.evaluate("sockets[0].close()")
        tab.page.wait_for_function("sockets[1]?.readyState === WebSocket.OPEN")
        tab.page.wait_for_function("window.askedLate")
        expect(tab.page.locator(".v-overlay--active")).to_have_count(0)
        tab.click("Episode")
        expect(tab.stat("Episode")).to_have_text("2")
        expect(tab.box("learning_rate")).to_have_value("0.4")

        assert len(pd.read_csv(io.BytesIO(tab.download("episodes as CSV")[1]))) == 4
        expect(tab.button("Save run")).to_have_count(0)
        tab.go("Sweep")
        expect(tab.page.get_by_text("a read-only dashboard cannot start one")).to_be_visible()
        expect(tab.button("Start")).to_have_count(0)
        assert not list(server.workspace.iterdir())
        tab.close()
        assert all("CLOSED state" in fault for fault in tab.faults)  # the browser logs a message that found no socket
        tab.faults.clear()
    finally:
        server.stop()


def test_a_loop_that_never_ends_is_stopped_on_any_page(open_tab, expect, workspace, server):
    (workspace / "behaviors").mkdir()
    (workspace / "behaviors/spin.py").write_text(SPIN)
    tab, stuck = open_tab(), '"spin" was still running'
    tab.select("Opponent", "spin")
    tab.button("Start").click()
    tab.click("Pause")
    expect(tab.message).to_contain_text(stuck)
    expect(tab.card("Reward per Episode")).to_contain_text("There is no ceiling")

    tab.go("Play")
    tab.select("Opponent", "spin")
    for _ in range(2):
        tab.button("Defect").click()
    tab.click("Stop a stuck behavior")
    expect(tab.message).to_contain_text(stuck)

    tab.go("Sweep")
    tab.select("Vary", "opponent")
    tab.enter("Values of opponent", "tit_for_tat, spin")
    tab.enter("Repetitions", 1)
    tab.click("Start")
    expect(tab.card("Progress")).to_contain_text("1 of 2 runs")
    tab.click("Stop")
    tab.click("Resume")
    tab.button("Stop").wait_for()

    tab.go("Analysis")
    tab.button("Episode").click()
    expect(tab.page.locator(".toast.overdue")).to_be_visible()
    busy = server.health()["threads"]
    tab.close()
    until(lambda: server.health()["threads"] <= busy - 2)  # the tab's and the sweep's


def test_a_board_game_outlasts_a_careless_click(open_tab, expect):
    tab = open_tab("tictactoe")
    tab.enter("Thinking delay (seconds)", 5)
    click_cell(tab, 4)
    tab.pick("Q-learner")
    assert marks(tab) == "....X...."
    tab.pick("Minimax")
    tab.click("Bring back")
    assert marks(tab) == "....X...."

    tab.go("Hex")
    tab.upload("Load SGF", "old.sgf", b"(;FF[4]GM[11]SZ[5]PB[Ann]PW[hex_mcts:expert];B[a1];W[b2])")
    tab.select("Opening rule", "Swap")
    assert not stones(tab)
    tab.click("Bring back")
    tab.click("Undo")
    assert b"B[a1];W[b2]" in tab.download("Save SGF")[1]
    tab.click("Redo")
    tab.select("Players", "Human v computer")
    expect(tab.page.locator('[data-player="black"] small')).to_have_text("You")
