"""Every example in the README and the docs runs, page by page, in a scratch folder."""

import os
import re
import runpy
import shlex
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
NAMES_A_FILE = re.compile(r"# ([\w./-]+\.(?:py|yaml))\n")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_examples_run(page, write, cli):
    text = page.read_text(encoding="utf-8")
    for module in re.findall(r"<!-- needs (\w+) -->", text):
        if not find_spec(module):
            pytest.skip(f"its examples need {module}")
    namespace = {"__name__": "example"}
    for language, code in BLOCK.findall(text):
        if named := NAMES_A_FILE.match(code):
            write(Path.cwd() / named[1], code)
        elif language == "python":
            exec(compile(code, str(page), "exec"), namespace)
        elif language == "bash":
            for line in code.replace("\\\n", " ").splitlines():
                run_line(line, cli)


def run_line(line, cli):
    words = shlex.split(line, comments=True)
    if words[:1] == ["cd"]:
        os.chdir(words[1])
    elif words[:1] == ["playchain"] and not {"|", ">", "<", "&&"} & set(words):
        result = cli(*words[1:])
        assert result.status == 0, f"{line}\n{result.err}"
    elif words:
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        subprocess.run(line, shell=True, check=True, env={**os.environ, "PATH": path})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", BLOCK.sub("", page.read_text(encoding="utf-8")))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_globals_page_is_up_to_date():
    script = runpy.run_path(str(ROOT / "scripts" / "write_globals_page.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["page"](), "run scripts/write_globals_page.py"
