"""The Analysis page in a real browser."""

import re

import playchain
from dashboard.browsing import TABLET, Server, until

GLOBALS = """\
# My study
learning_rate: 0.3   # bold
episodes: 50
"""
MINE = """\
from playchain import C, D, Global, behavior

@behavior(globals={"spite": Global(0.0, "Chance of defecting", min=0, max=1)})
def moody(me, ctx):
    me.move = D if me.chance(me.spite) else C
"""
FIFTY_STARTS_AND_STOPS = """async () => {
    const link = Vue.prototype.link;
    for (let click = 0; click < 100; click++) {
        document.querySelector(".button.run").click();
        while (link.answered < link.sent) await new Promise(resolve => setTimeout(resolve, 5));
    }
}"""


def heights(tab, series):
    """How far up the picture each point of a line is drawn."""
    path = tab.card("Reward per Episode").locator(f'.series[data-name="{series}"] path').get_attribute("d")
    return [-float(y) for y in re.findall(r",(-?[\d.]+)", path)]


def test_the_curve_rises_to_the_ceiling_with_the_numbers_of_the_command_line(open_tab, expect):
    tab = open_tab()
    expect(tab.stat("Exact ceiling")).to_have_text("302.0")  # 99 rounds of 3, then a defection for 5
    tab.pick("1,000/s")
    tab.click("Start")
    expect(tab.stat("Episode")).to_have_text("1,000")

    curve = heights(tab, "rolling mean")
    assert curve[5] + 50 < curve[len(curve) // 2] < curve[-1]
    assert float(tab.stat("Recent reward").inner_text()) > 295
    expect(tab.page.locator('[data-stat="Exact ceiling"]')).to_contain_text(
        re.compile(r"9[89]\.\d ± [01]\.\d% reached")
    )
    expect(tab.stat("Mean reward")).to_have_text(f"{playchain.run('ipd_q').metrics['mean_reward']:.2f}")
    expect(tab.stat("Epsilon")).to_have_text(f"{0.995**1000:.3f}")
    expect(tab.card("Q-table and Policy").locator("tbody tr")).to_have_count(16)
    expect(tab.card("Last Match").locator(".played")).to_have_count(200)

    tab.click("Pin")
    tab.enter("discount_factor", 0.5)
    tab.click("Reset")
    expect(tab.stat("Episode")).to_have_text("0")
    expect(tab.box("discount_factor")).to_have_value("0.5")
    assert heights(tab, "rolling mean") == []
    assert len(heights(tab, "run 1: ipd_q")) == len(curve)

    tab.page.set_viewport_size(TABLET)
    tab.page.wait_for_function("document.documentElement.scrollWidth <= innerWidth")


def test_a_slider_acts_on_the_running_model_and_lookback_starts_a_new_table(open_tab, expect):
    tab = open_tab()
    tab.pick("10/s")
    tab.enter("epsilon_decay", 0)
    tab.click("Start")
    expect(tab.stat("Episode")).not_to_have_text(re.compile("^[0-4]$"))
    tab.page.get_by_role("slider", name="epsilon", exact=True).fill("0.25")
    expect(tab.stat("Epsilon")).to_have_text("0.250")
    assert int(tab.stat("Episode").inner_text()) >= 5

    tab.click("Pause")
    tab.enter("learning_rate", 7)
    expect(tab.message).to_have_text("learning_rate must be a number from 0 to 1, not 7.")
    expect(tab.box("learning_rate")).to_have_value("0.1")

    expect(tab.page.locator('[data-global="lookback"]')).to_contain_text("Starts a new table")
    tab.enter("lookback", 1)
    expect(tab.stat("Episode")).to_have_text("0")
    expect(tab.card("Q-table and Policy").locator("tbody tr")).to_have_count(4)


def test_stepping_shows_the_library_steps_attach_and_the_first_update(open_tab, expect):
    tab = open_tab()
    tab.select("Opponent", "defector")
    tab.enter("epsilon", 0)
    chain = tab.card("Chain").locator("li")
    for _ in range(2):
        tab.click("Round")
    expect(chain).to_have_text(["reward", "strategy_q"])
    tab.click("Round")
    expect(chain).to_have_text(["reward", "update_q", "action", "strategy_q", "control"])
    for _ in range(2):
        tab.click("Round")

    move = tab.card("This Match").locator('[data-side="0"] .played').nth(2).text_content()
    reward, value = {"c": ("0", "0"), "d": ("1", "0.1")}[move]
    terms = tab.page.get_by_label("Latest Q update").locator("b")
    expect(terms).to_have_text([re.compile(rf"Q\(.d,.d; {move}\)"), "0", "0.1", reward, "0.95", "0", "0", value])


def test_globals_yaml_is_followed_saved_and_may_be_broken(open_tab, expect, workspace):
    tab, path = open_tab(), workspace / "globals.yaml"
    path.write_text(GLOBALS)
    expect(tab.box("learning_rate")).to_have_value("0.3")

    tab.enter("learning_rate", 0.45)
    tab.enter("episodes", 1_000_000)
    tab.click("Save to globals.yaml")
    assert path.read_text() == GLOBALS.replace("0.3 ", "0.45").replace("50", "1000000")
    expect(tab.button("Save to globals.yaml")).to_be_disabled()

    tab.click("Start")
    path.write_text("seed: 0\nlearning_rat: 0.2\n")
    problem = tab.page.locator(".problem")
    expect(problem).to_contain_text('globals.yaml:2: unknown setting "learning_rat"')
    expect(tab.stat("Episode")).not_to_have_text(tab.stat("Episode").inner_text())

    path.write_text("learning_rate: 0.2\nepisodes: 1000000\n")
    expect(tab.box("learning_rate")).to_have_value("0.2")
    expect(problem).to_have_count(0)
    expect(tab.button("Pause")).to_be_visible()


def test_a_users_own_global_gets_a_slider_and_compiling_shows(open_tab, expect, tmp_path_factory, monkeypatch):
    """On a server of its own, which is read-only and has an empty cache."""
    folder = tmp_path_factory.mktemp("class")
    (folder / "behaviors").mkdir()
    (folder / "behaviors" / "mine.py").write_text(MINE)
    monkeypatch.setenv("PLAYCHAIN_CACHE", str(tmp_path_factory.mktemp("cache")))
    server = Server(folder, "--read-only")
    try:
        tab = open_tab(on=server)
        tab.page.get_by_role("combobox", name="Opponent", exact=True).select_option(label="moody")
        expect(tab.page.get_by_role("status")).to_contain_text("Compiling moody")
        tab.settle()
        expect(tab.stat("Exact ceiling")).to_have_text("500.0")
        tab.page.get_by_role("slider", name="spite").press("End")
        expect(tab.stat("Exact ceiling")).to_have_text("100.0")

        expect(tab.button("Save to globals.yaml")).to_have_count(0)
        tab.act("save")
        expect(tab.message).to_have_text("this dashboard is read-only.")
        assert [path.name for path in folder.rglob("*")] == ["behaviors", "mine.py"]
        tab.close()
    finally:
        server.stop()


def test_tabs_share_no_model_and_leave_no_thread(open_tab, expect, server):
    until(lambda: server.health()["tabs"] == 0)
    first, second = open_tab(), open_tab()
    first.enter("episodes", 10**9)
    first.page.bring_to_front()
    before = until(lambda: (health := server.health())["tabs"] == 2 and health)
    first.page.evaluate(FIFTY_STARTS_AND_STOPS)
    until(lambda: (health := server.health())["tabs"] == 2 and health["threads"] <= before["threads"])
    expect(first.stat("Episode")).not_to_have_text("0")
    expect(second.stat("Episode")).to_have_text("0")
    expect(second.box("episodes")).to_have_value("1000")

    first.click("Start")
    first.page.close()  # with no goodbye, as when a laptop is shut
    second.close()
    until(lambda: server.health()["tabs"] == 0)
