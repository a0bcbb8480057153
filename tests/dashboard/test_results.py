import io

import pandas as pd

import playchain


def test_a_sweep_and_a_run_open_and_give_their_data(open_tab, workspace, expect, folder):
    tab = open_tab("results")
    expect(tab.card("No results yet")).to_be_visible()

    (workspace / "agents").mkdir()
    (workspace / "agents/=1+1.yaml").write_text("chain: [cooperator]")
    shared = {"workspace": workspace, "episodes": 4, "engine": "python"}
    playchain.run({"agents": ["defector", "tit_for_tat"]}, out=workspace / "runs/duel", **shared)
    playchain.run({"agents": ["defector", "tit_for_tat"]}, out=folder / "outside", **shared)
    vary = {"opponent": ["=1+1", "defector"], "payoffs.temptation": [4, 6]}
    sweep = playchain.sweep({"agents": ["defector"]}, vary, curves=True, workers=0, out=workspace / "study", **shared)
    (workspace / "broken").mkdir()
    (workspace / "broken/sweep.json").write_text('{"format": 1, ')

    tab.click("Refresh")
    expect(tab.page.get_by_role("alert")).to_contain_text("the file is cut short")
    tab.select("Folder", "study")
    best = tab.card("Report").locator("table").last.locator("tr").nth(1).locator("td")
    expect(best).to_have_text(["=1+1", "6", "600.0", "1"])
    for plot in ("means", "heat_map", "curves"):
        expect(tab.page.get_by_role("img", name=plot, exact=True)).to_be_visible()
    tab.select("Metric", "opponent_mean_reward")
    expect(best).to_have_text(["defector", "4", "100.0", "1"])

    name, content = tab.download("summary as CSV")
    assert (name, content.decode().splitlines()[1][:10]) == ("study-summary.csv", "'=1+1,4.0,")
    pd.testing.assert_frame_equal(pd.read_parquet(io.BytesIO(tab.download("summary as Parquet")[1])), sweep.summary)

    tab.select("Folder", "runs/duel")
    expect(tab.page.get_by_role("img", name="reward_per_episode")).to_be_visible()
    episodes = pd.read_csv(io.BytesIO(tab.download("episodes as CSV")[1]))
    assert episodes.query("agent == 'defector'").reward.tolist() == [104] * 4

    tab.act("choose", name=str(folder / "outside"))
    expect(tab.message).to_contain_text("is not among the folders here")
