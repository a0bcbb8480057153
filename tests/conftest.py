import textwrap
from pathlib import Path

import pytest
from hypothesis import Phase, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=50, phases=(Phase.explicit, Phase.generate)
)
settings.load_profile("seeded")

REFERENCE = Path(__file__).parent.parent.parent / "shared" / "reference"


@pytest.fixture(scope="session")
def reference():
    if not REFERENCE.is_dir():
        pytest.skip("the outside reference data is not beside this checkout")
    return REFERENCE


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Every test starts in an empty folder, which is then its workspace."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def write(folder):
    """Write a file of the test's workspace."""

    def write(name, text):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    return write
