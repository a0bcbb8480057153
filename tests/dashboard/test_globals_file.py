import pytest

from playchain.dashboard.globals_file import save_globals
from playchain.errors import InputError
from playchain.workspace.plan import make_plan
from playchain.workspace.workspace import BUNDLED_ROOT


def test_only_the_values_change_in_the_bundled_file(folder, write):
    before = (BUNDLED_ROOT / "globals.yaml").read_text(encoding="utf-8")
    path = write("globals.yaml", before)
    save_globals(folder, "ipd", {"lookback": 3, "payoffs.temptation": 6})
    assert path.read_text() == before.replace("lookback: 2", "lookback: 3").replace("temptation: 5", "temptation: 6")


@pytest.mark.parametrize(
    "text",
    [
        None,
        "",
        "# mine\n",
        "# mine\n---\n",
        "noise:\t0.1 # mine",
        "noise:\u00a00.1 # mine",
        "payoffs.reward: 2 # mine\n",
        "payoffs:\n    sucker: 0 # mine\n",
        "noise: 0.1\nipd:\n  noise: 0.2 # mine\n",
        "epsilon_min: &small 0.1 # mine\nnoise: *small\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_saved_values_are_the_ones_in_force(folder, text, encoding):
    path = folder / "globals.yaml"
    if text is not None:
        path.write_text(text, encoding=encoding, newline="\r\n")
    save_globals(folder, "ipd", {"noise": 1e-05, "payoffs.reward": 4.0})
    settings = make_plan("ipd_q").settings
    assert (settings["noise"], settings["payoffs.reward"]) == (1e-05, 4.0)
    assert ("# mine" in path.read_text(encoding="utf-8")) == ("# mine" in (text or ""))
    assert (b"\r\n" in path.read_bytes()) == ("\n" in (text or ""))


def test_a_broken_file_is_left_alone(folder, write):
    path = write("globals.yaml", "noise: [")
    with pytest.raises(InputError, match=r"globals\.yaml:1"):
        save_globals(folder, "ipd", {"noise": 0.1})
    assert path.read_text() == "noise: ["


def test_a_link_out_of_the_workspace_is_not_written_through(folder, write):
    outside, workspace = write("outside.yaml", "noise: 0.0"), folder / "workspace"
    workspace.mkdir()
    (workspace / "globals.yaml").symlink_to(outside)
    with pytest.raises(InputError, match="outside the workspace"):
        save_globals(workspace, "ipd", {"noise": 0.1})
    assert outside.read_text() == "noise: 0.0"
