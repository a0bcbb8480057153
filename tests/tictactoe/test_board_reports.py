import json
import re

import pytest

import playchain


def test_tictactoe_q_prints_statistics_and_the_proof_and_plots_under_the_limit(cli, folder):
    result = cli("run", "tictactoe_q", "--out", "run", "--set", "episodes=5000")
    results = playchain.load("run")
    own = results.episodes[results.episodes.agent == "q_learner"].result.value_counts()
    states = len(json.loads((folder / "run/q_tables/q_learner.json").read_text())["table"])
    row = re.sub(r"\(.*?\)", "", next(line for line in result.out.splitlines() if line.startswith("  q_learner")))
    epsilon = f"{(1 - 0.00002) ** 5000:.3g}"
    assert row.split()[1:7] == ["5,000", f"{own.win:,}", f"{own.draw:,}", f"{own.loss:,}", epsilon, f"{states:,}"]
    proof = playchain.prove("q_learner:run/q_tables/q_learner.json")
    assert re.search(rf"in the game {' '.join(proof.line)} +{float(proof.win):.2%}", result.out)
    assert "(866/945)" in result.out
    lines = {line.get_label(): line.get_ydata() for line in results.plot().axes[0].lines}
    assert lines["best without ever losing (91.64%)"][0] == pytest.approx(866 / 945)
    assert lines["wins"].mean() == pytest.approx(own.win / 5000, abs=0.03)


def test_each_stage_of_the_comparison_is_the_learner_at_that_time():
    results = playchain.run("tictactoe_compare", episodes=30_000, stages=[12_000, 99_000], side="second")
    table = results.table("comparison")
    assert table.agent.tolist() == ["random", "q_learner", "q_learner", "minimax"]
    model = playchain.Simulation("tictactoe_q")
    for row, games in ((1, 12_000), (2, 18_000)):
        model.run(games)
        assert table.win[row] == float(playchain.prove(model.agent("q_learner")).win)
    assert (table.loss[0], table.loss[3]) == (737 / 1260, 0)
    assert len(results.plot("comparison").axes[0].patches) == 3 * 4


def test_a_run_says_why_it_has_no_proof():
    @playchain.behavior
    def follows(me, ctx):
        me.move = ctx.legal[me.their_last % len(ctx.legal)]

    assert (
        "reads me.their_last" in playchain.run("tictactoe_q", agents=[follows], episodes=3, engine="python").summary()
    )
    large = playchain.run({"game": "hex", "agents": ["random", "random"]}, episodes=3, size=5)
    assert "too many to walk" in large.summary()
    assert large.plot().axes


def test_a_failure_that_only_the_proof_meets_does_not_cost_the_run():
    @playchain.behavior
    def fragile(me, ctx):
        me.move = 8 if ctx.board.tolist() == [0] * 8 + [1] else ctx.legal[0]

    results = playchain.run("tictactoe_q", agents=[fragile, "minimax"], episodes=1, engine="python", minimax_depth=1)
    assert re.search(r"No proof: .*8 is not a legal move", results.summary())
