"""What a pool is handed before its first batch, whatever the work: a sweep's runs or a search's candidates."""

from collections.abc import Container, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from playchain.chain.declarations import Behavior, loose_behaviors
from playchain.errors import InputError
from playchain.workspace.workspace import Workspace

Loose = Mapping[tuple[str, str | None], Behavior]


class Brief:
    """What a worker is told once. A subclass is a dataclass of the work, and then of these."""

    texts: Mapping[str, str]
    """The workspace's files as they were validated, so that an edit made meanwhile reaches no worker."""
    given: Sequence[Behavior]
    loose: Loose

    def workspace(self, root: Path, stand_ins: Mapping[str, str]) -> Workspace:
        """In a worker's own process."""
        loose_behaviors.update(self.loose)
        workspace = Workspace(root)
        workspace.own.texts |= {workspace.root / name: text for name, text in self.texts.items()}
        workspace.given += self.given
        workspace.stand_ins |= stand_ins
        return workspace

    def runner(self, workspace: Workspace, *, watched: bool = False) -> Any:
        """Its `run` turns a batch of tasks into a Reply. `watched` says that Ctrl-C comes to this very process."""
        raise NotImplementedError


class Order(NamedTuple):
    job: Brief
    workspace: Workspace
    inputs: Mapping[str, Path]
    """The files that globals name, by the text that names them."""


def code_of(workspace: Workspace, used: Container[Behavior]) -> tuple[dict[str, str], Sequence[Behavior], Loose]:
    """The parts of a Brief."""
    own = workspace.own.texts.items()
    texts = {
        path.relative_to(workspace.root).as_posix(): text for path, text in own if path.is_relative_to(workspace.root)
    }
    # One that is not used may still declare a global that a file sets.
    return texts, workspace.given, {key: item for key, item in loose_behaviors.items() if item in used or item.globals}


def packed(job: Brief) -> bytes:
    """A behavior from a notebook's cell or a script goes by value, with the variables and helpers that it uses."""
    import cloudpickle

    try:
        return bytes(cloudpickle.dumps(job))
    except Exception as error:
        raise InputError(
            f"a behavior defined outside the workspace cannot be sent to a worker: {error}. "
            "Move it to a file in behaviors/, or pass workers=0 to run in this process."
        ) from error
