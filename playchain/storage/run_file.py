"""What `run.json` must hold, for a folder to be read."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from playchain.errors import InputError

_FileName = Annotated[str, Field(pattern=r"^[^./\\][^/\\]*$")]


class _Part(BaseModel):
    model_config = ConfigDict(strict=True, defer_build=True)


class _Game(_Part):
    name: str
    family: Literal["matrix", "board"]
    actions: Annotated[list[Annotated[list[str], Field(min_length=1)]], Field(min_length=2, max_length=2)]


class _Agent(_Part):
    name: str
    rates: list[str]


class _PinnedAgent(_Part):
    globals: dict[str, Any] = {}


class _Simulation(_Part):
    game: str
    schedule: str
    agents: list[_PinnedAgent]
    globals: dict[str, Any]


class _Run(_Part):
    name: str
    status: Literal["running", "interrupted", "complete"]
    seed: int
    steps: Annotated[int, Field(ge=1, le=10**15)]
    steps_done: Annotated[int, Field(ge=0, le=10**15)] = 0
    game: _Game
    agents: Annotated[list[_Agent], Field(min_length=1)]
    simulation: _Simulation
    tables: list[str]
    files: list[_FileName] = []
    findings: dict[str, Any] = {}


def check_run_file(info: dict[str, Any], name: str) -> None:
    try:
        _Run.model_validate(info)
    except ValidationError as errors:
        key = ".".join(map(str, errors.errors()[0]["loc"]))
        raise InputError(f'{name}: "{key}" is missing or damaged.') from None
