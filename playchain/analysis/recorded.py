"""What a run recorded: all that a report reads."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from playchain.base.tables import Table, concatenated

if TYPE_CHECKING:
    from playchain.learning.q_table import QTable


class Recorded:
    q_tables: "dict[str, QTable]"
    _tables: Mapping[str, Sequence[Table]]

    @cached_property
    def info(self) -> dict[str, Any]:
        raise NotImplementedError

    @cached_property
    def findings(self) -> dict[str, Any]:
        raise NotImplementedError

    @property
    def settings(self) -> dict[str, Any]:
        """The globals of the run, the game and the schedule."""
        return dict(self.info["simulation"]["globals"])

    @property
    def agent_names(self) -> list[str]:
        return [agent["name"] for agent in self.info["agents"]]

    @property
    def table_names(self) -> list[str]:
        return list(self._tables)

    def batches(self, name: str, columns: Sequence[str] | None = None) -> Iterator[Table]:
        """A recorded table piece by piece, in the order of play, with at least these columns."""
        yield from self._tables.get(name, ())

    def columns(self, name: str, only: Sequence[str] | None = None) -> Table:
        """All the rows of a recorded table."""
        return concatenated(list(self.batches(name, only)))
