"""What Windows and macOS ask for, as far as any system can check it."""

import ast
import os
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest

import playchain
from playchain.base import files
from playchain.storage.file_names import file_name
from playchain.workspace.workspace import BUNDLED_ROOT

POSIX_MODULES = {"fcntl", "grp", "multiprocessing", "pty", "pwd", "readline", "resource", "termios", "tty"}
POSIX_NAMES = {"fork", "getuid", "mkfifo", "setsid", "symlink_to", "sysconf", "uname", "SIGALRM", "SIGHUP", "SIGKILL"}

SESSION = """
import os, warnings
os.fork = None
for name in ("killpg", "sched_getaffinity"):
    vars(os).pop(name, None)
warnings.filterwarnings("error", category=EncodingWarning, module="playchain")
import playchain

given = {"opponent": "own", "episodes": 3, "engine": "python"}
run = playchain.run(out="my run", **given)
playchain.load("my run").write_csv()
again = playchain.run(q_table="my run/q_tables/q_learner.json", **given)
study = playchain.sweep(vary={"lookback": [1]}, out="my sweep", **given)
print(again.q_tables["q_learner"].progress["episodes_trained"], len(study.summary), len(study.failures))
"""


def test_no_source_uses_what_only_posix_has():
    sources = [*Path(playchain.__file__).parent.rglob("*.py"), *(BUNDLED_ROOT / "behaviors").glob("*.py")]
    nodes = [node for source in sources for node in ast.walk(ast.parse(source.read_bytes()))]
    modules = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    modules |= {node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)}
    assert "subprocess" in modules
    assert not {name.partition(".")[0] for name in modules} & POSIX_MODULES
    assert not {node.attr for node in nodes if isinstance(node, ast.Attribute)} & POSIX_NAMES


@pytest.mark.slow
def test_a_session_in_an_odd_folder_needs_no_fork_and_no_default_encoding(write):
    home = write("Zoë's 研究 [1] 100%/agents/own.yaml", "description: Ångström\nchain: [grudger]").parent.parent
    result = subprocess.run(
        [sys.executable, "-X", "warn_default_encoding", "-c", SESSION], cwd=home, capture_output=True, check=False
    )
    assert result.stdout.split() == [b"6", b"1", b"0"], result.stderr


@pytest.mark.parametrize(("refusals", "content"), [(2, "new"), (99, "old")])
def test_replacing_a_file_waits_for_a_reader_to_let_go(write, folder, monkeypatch, refusals, content):
    path, tries = write("run.json", "old"), iter(range(refusals, -1, -1))

    def replace(scratch, target):
        if next(tries):
            raise PermissionError(13, "Access is denied")
        os.replace(scratch, target)  # noqa: PTH105

    monkeypatch.setattr(Path, "replace", replace)
    monkeypatch.setattr(files, "_WAITS_FOR_A_READER", (0, 0, 0))
    with pytest.raises(PermissionError) if content == "old" else nullcontext():
        files.write_atomically(path, "new")
    assert (path.read_text(), list(folder.iterdir())) == (content, [path])


def test_each_learner_keeps_its_own_table_whatever_its_name():
    long = "я" * 60
    names = ["Q", "q", "nul", "COM1", 'a/b\\c:*?"<>|.', f"{long}1{long}", f"{long}2{long}"]
    agents = [{"agent": "q_learner", "name": name, "globals": {"initial_q": at}} for at, name in enumerate(names)]
    made = playchain.run({"schedule": "round_robin", "agents": agents}, episode_length=4, engine="python", out="run")
    stems = [path.stem.upper() for path in Path("run/q_tables").iterdir()]
    assert len(set(stems) - {"NUL", "COM1"}) == len(made.q_tables) >= len(names)
    assert not set("".join(stems)) & set('/\\:*?"<>|.')
    saved = playchain.load("run").q_tables
    assert {name: table.values.tolist() for name, table in saved.items()} == {
        name: table.values.tolist() for name, table in made.q_tables.items()
    }


@pytest.mark.parametrize(("encoding", "stem"), [("utf-8", "Zoë研"), ("latin-1", "Zoë%E7%A0%94")])
def test_a_files_name_has_only_letters_that_the_system_can_hold(monkeypatch, encoding, stem):
    monkeypatch.setattr(sys, "getfilesystemencoding", lambda: encoding)
    assert file_name("Zoë研") == stem
