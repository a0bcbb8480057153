"""Small, seeded runs of benchmarks/published_results.py. Each figure must lie within its sampling error."""

import runpy
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

STUDIES = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "published_results.py"))


@pytest.mark.parametrize(("study", "repetitions", "widest"), [("two_firms", 30, 0.095), ("annealing", 200, 0.04)])
def test_it_agrees_with_the_paper(study, repetitions, widest):
    rows = list(STUDIES[study](repetitions=repetitions, seed=0))
    assert {row.what: round(row.z, 1) for row in rows if not abs(row.z) < 3} == {}
    assert max(row.error for row in rows) < widest
