"""What a report says of a Q-table that ran out of room."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from playchain.analysis.reports.report import counted

if TYPE_CHECKING:
    from playchain.learning.q_table import QTable


def fullness(table: "QTable") -> dict[str, int]:
    return {"misses": table.misses} if table.misses else {}


def full_tables(learners: Mapping[str, Mapping[str, Any]]) -> list[str]:
    from playchain.learning.met_states import MEMORY

    return [
        f"The Q-table of {name} filled up. {counted(facts['misses'], 'time')} it met a state that it had no room for, "
        f"and learned nothing there. Raise {MEMORY} to make room."
        for name, facts in learners.items()
        if facts.get("misses")
    ]
