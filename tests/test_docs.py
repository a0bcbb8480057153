"""Every example in the README and the docs runs, page by page, in a scratch folder, and prints what the page shows.

A fenced block's label says what is done with it:

    python   Runs. A page's blocks share their variables.
    bash     Runs, line by line. A line that ends in "# fails" must be refused, and its message counts as its output.
    output   Must be what the latest python or bash block printed. "..." stands for any text.
    diff     Edits the file that its first line names.
    yaml     Is saved, if its first line names a file. So is a python block that does, in place of being run.
    text     Is only shown: a command that waits for a person or needs a network, or a sketch of a format.
"""

import ast
import doctest
import io
import os
import re
import runpy
import shlex
import subprocess
import sys
from contextlib import redirect_stdout
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FIRST_READ = ("README", "tutorial", "behaviors", "python")
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
NAMES_A_FILE = re.compile(r"# ([\w./-]+\.(?:py|yaml))\n")
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


@pytest.fixture
def follow(write, cli):
    """Do all that a page says, and return how its output blocks differ from what was printed."""

    def follow(text, name="page"):
        namespace, printed, differences = {"__name__": "example"}, "", []
        for block in BLOCK.finditer(text):
            label, code = block.groups()
            lines_above = text.count("\n", 0, block.start(2))
            named = NAMES_A_FILE.match(code)
            if label == "diff":
                edit(Path(named[1]), code)
            elif named:
                write(Path.cwd() / named[1], code)
            elif label == "python":
                with redirect_stdout(io.StringIO()) as out:
                    exec(compile("\n" * lines_above + code, name, "exec"), namespace)
                printed = out.getvalue()
            elif label == "bash":
                printed = "".join(run_line(line, cli) for line in code.replace("\\\n", " ").splitlines())
            elif label == "output":
                if not shows(code, printed):
                    differences.append(f"{name}:{lines_above} shows\n{code}but the example printed\n{printed}")
            else:
                assert label in ("yaml", "text"), f'{name}:{lines_above}: nothing checks a block labelled "{label}"'
        return differences

    return follow


def run_line(line, cli):
    words = shlex.split(line, comments=True)
    if words[:1] == ["cd"]:
        os.chdir(words[1])
        return ""
    if words[:1] == ["playchain"] and not {"|", ">", "<", "&&"} & set(words):
        status, out, err = cli(*words[1:])
    else:
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        done = subprocess.run(line, shell=True, capture_output=True, encoding="utf-8", env={**os.environ, "PATH": path})
        status, out, err = done.returncode, done.stdout, done.stderr
    fails = line.endswith("# fails")
    assert status == (2 if fails else 0), f"{line}\n{err}"
    return out + err if fails else out


def edit(path, diff):
    before, after = ("".join(re.findall(rf"^[ {sign}](.*\n)", diff, re.MULTILINE)) for sign in "-+")
    text = path.read_text(encoding="utf-8")
    assert text.count(before) == 1, f"{path} does not have these lines once:\n{before}"
    path.write_text(text.replace(before, after), encoding="utf-8")


def shows(shown, printed):
    shown, printed = (re.sub(r" +$", "", text, flags=re.MULTILINE).strip("\n") for text in (shown, printed))
    says_something = bool(shown.replace("...", "").strip())
    return says_something and doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS)


@pytest.mark.parametrize(
    "page",
    [pytest.param(page, id=page.stem, marks=() if page.stem in FIRST_READ else pytest.mark.slow) for page in PAGES],
)
def test_examples_run_and_print_what_is_shown(page, follow):
    text = page.read_text(encoding="utf-8")
    for module in re.findall(r"<!-- needs (\w+) -->", text):
        if not find_spec(module):
            pytest.skip(f"its examples need {module}")
    if differences := follow(text, str(page)):
        pytest.fail("\n".join(differences), pytrace=False)


@pytest.mark.parametrize("example", ["python\nprint('score 12\\nrank 1')", "bash\necho score 12\necho rank 1"])
@pytest.mark.parametrize(
    ("shown", "is_right"),
    [
        ("score 12\nrank 1", True),
        ("score ...\nrank 1", True),
        ("...\nrank 1", True),
        ("score 13\nrank 1", False),
        ("score 12", False),
        ("rank 1\n...", False),
        ("...", False),
    ],
)
def test_wrong_output_is_caught(follow, example, shown, is_right):
    assert len(follow(f"```{example}\n```\n\n```output\n{shown}\n```\n")) == (0 if is_right else 1)


@each_page
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))
    targets = [(page.parent / (file or page.name), anchor) for file, anchor in links]
    assert [path for path, _ in targets if not path.exists()] == []
    assert [(path.name, anchor) for path, anchor in targets if anchor and anchor not in anchors(path)] == []


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_readme_links_every_page():
    linked = {ROOT / file for file in re.findall(r"\]\((docs/[^)#]+)", prose(PAGES[0]))}
    assert [page.name for page in PAGES[1:] if page not in linked] == []


def test_what_bundled_behaviors_import_is_documented():
    """Users copy these files, so each name that one takes from playchain or from a shared file is public."""
    behaviors = list((ROOT / "behaviors").glob("*.py"))
    ours = {"playchain", *(file.stem for file in behaviors)}
    imported = {
        name
        for file in behaviors
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if isinstance(node, ast.ImportFrom) and node.module.partition(".")[0] in ours
        for name in (node.module.removeprefix("playchain."), *(alias.name for alias in node.names))
    }
    documented = set(re.findall(r"`([\w.]+)[`(]", prose(ROOT / "docs" / "imports.md")))
    assert {"behavior", "_learning"} <= imported
    assert imported - documented == set()


def test_the_globals_page_is_up_to_date():
    script = runpy.run_path(str(ROOT / "scripts" / "write_globals_page.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["page"](), "run scripts/write_globals_page.py"
