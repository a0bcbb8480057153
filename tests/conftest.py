import io
import logging
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import Phase, settings

from playchain.base.processes import usable_cores
from playchain.chain.declarations import loose_behaviors
from playchain.cli import main

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=50, phases=(Phase.explicit, Phase.generate)
)
settings.load_profile("seeded")

QUICK, MAX_WORKERS = "not slow", 8
REFERENCE = Path(__file__).parent.parent.parent / "shared" / "reference"


def pytest_configure(config):
    if config.args_source is not config.ArgsSource.ARGS and not (config.option.markexpr or config.option.keyword):
        config.option.markexpr = QUICK


def pytest_xdist_auto_num_workers(config):
    """Tests that are named by their files run in this process, where a debugger works."""
    return min(usable_cores(), MAX_WORKERS) if any(Path(name).is_dir() for name in config.args) else 0


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


def pytest_terminal_summary(terminalreporter, config):
    if config.option.markexpr == QUICK:
        terminalreporter.write_line("The slow tests were left out. `pytest -m slow` runs them.")


@pytest.fixture(scope="session")
def reference():
    if not REFERENCE.is_dir():
        pytest.skip("the outside reference data is not beside this checkout")
    return REFERENCE


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Every test starts in an empty folder, which is then its workspace."""
    monkeypatch.chdir(tmp_path)
    yield tmp_path
    loose_behaviors.clear()


@pytest.fixture
def write(folder):
    """Write a file of the test's workspace."""

    def write(name, text):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    return write


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run a command in this process, as `playchain` would."""
    logger = logging.getLogger("playchain")
    monkeypatch.setattr(logger, "handlers", [])
    monkeypatch.setattr(logger, "propagate", True)

    def cli(*words, typed=""):
        monkeypatch.setattr(sys, "argv", ["playchain", *map(str, words)])
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    return cli
