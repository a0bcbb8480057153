"""Which engine runs what."""

import logging
from collections.abc import Sequence
from typing import Any

from playchain.base.files import short_path
from playchain.chain.blueprint import Blueprint, Entrant
from playchain.errors import InputError, PlaychainError, suggest
from playchain.games.board import BoardGame
from playchain.games.game import Game
from playchain.games.native_rules import NativeRules
from playchain.games.stage import StageGame
from playchain.native import CannotCompile, toolchain
from playchain.native.constants import Constants
from playchain.native.fingerprint import Survey

ENGINES = ("auto", "compiled", "python")
_NOT_YET = 0

logger = logging.getLogger("playchain")


class Engine:
    """`auto` compiles whatever compiles, `compiled` insists, and `python` compiles no behavior, rule or loop."""

    def __init__(self, name: str) -> None:
        if name not in ENGINES:
            raise InputError(f'unknown engine "{name}".{suggest(name, ENGINES)}')
        self.name, self.compiled = name, name != "python"
        self.notes: list[str] = []
        if self.compiled and (failure := toolchain.failure()):
            if name == "compiled":
                raise PlaychainError(f"the compiler does not work on this machine: {failure}. Use the python engine.")
            self.compiled = False
            self.note(f"everything runs in Python, because the compiler does not work on this machine: {failure}.")
        self._constants: dict[Blueprint, Constants] = {}
        self._blueprints_seen = 0

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_constants": {}, "_blueprints_seen": -1}

    def blueprint(self, entrant: Entrant, game: Game) -> Blueprint:
        # Owning a resource is the intended way to stay in Python, so it draws no note.
        if not self.compiled or entrant.kind.resources or not entrant.kind.behaviors:
            return Blueprint(entrant, game, None)
        self._compile(blueprint := Blueprint(entrant, game, _NOT_YET))
        return blueprint

    def rules(self, game: Game) -> NativeRules | None:
        function = game.function if isinstance(game, StageGame) and not game.tabulated and self.compiled else None
        if function and isinstance(function.compiled, CannotCompile):
            self._report(f'the payoff of "{game.name}"', function.compiled, function.file, compiles=False)
        if not isinstance(game, BoardGame):
            return None
        rules = NativeRules(game.rules, compiled=self.compiled, risks=self.name == "compiled")
        if refusal := rules.refusal or rules.doubt:
            file = game.rules.legal.__code__.co_filename
            self._report(f'the game "{game.name}"', refusal, file, compiles=not rules.refusal)
        return rules

    def follow_constants(self, blueprints: Sequence[Blueprint], rules: NativeRules | None) -> bool:
        """Compile again whatever read a constant that has changed since. Returns whether anything had."""
        if self._blueprints_seen < 0:  # a copy
            for blueprint in (item for item in blueprints if item.compiled):
                self._compile(blueprint)
        stale = [blueprint for blueprint, constants in self._constants.items() if constants.changed()]
        for blueprint in stale:
            self._compile(blueprint)
        if self._constants and (stale or self._blueprints_seen != len(blueprints)):
            self._keep_shared_in_python(blueprints)
        self._blueprints_seen = len(blueprints)
        if rules and rules.constants and rules.constants.changed():
            rules.constants = None
            self.note("a constant that the game's rules read has changed. Only a new simulation will see that.")
        return bool(stale)

    def _compile(self, blueprint: Blueprint) -> None:
        address, refusals, constants = blueprint.kind.compiled(blueprint.entrant.name, risks=self.name == "compiled")
        for item, refusal in refusals.items():
            self._report(f'"{item.name}"', refusal, item.file, compiles=address is not None)
        blueprint.use_step(address)
        self._constants.pop(blueprint, None)
        if address and constants:
            self._constants[blueprint] = constants

    def _keep_shared_in_python(self, blueprints: Sequence[Blueprint]) -> None:
        """Compiled code would miss what a behavior in Python writes to a variable or a list that they share."""
        behaviors = {item for each in blueprints if not each.compiled for item in each.kind.behaviors}
        writers = {item: Survey(item.function) for item in behaviors if not item.is_bundled}
        for blueprint, constants in list(self._constants.items()):
            for writer, survey in writers.items():
                # One that compiles in another chain writes to nothing outside its agent.
                if writer not in blueprint.kind.behaviors and (name := constants.open_to(survey)):
                    reader = next(item for item in blueprint.kind.behaviors if not item.is_bundled)
                    reason = f'it reads "{name}", which "{writer.name}" may change: keep what changes in a field'
                    self._report(
                        f'"{reader.name}"', CannotCompile(reason), reader.file, compiles=self.name == "compiled"
                    )
                    if self.name != "compiled":
                        blueprint.use_step(None)
                        del self._constants[blueprint]
                    break

    def _report(self, subject: str, refusal: CannotCompile, file: str, *, compiles: bool) -> None:
        place = f"{short_path(refusal.file)}:{refusal.line}" if refusal.file else short_path(file)
        reason = refusal.reason if refusal.reason.endswith(("?", ".")) else f"{refusal.reason}."
        if compiles:
            self.note(f"{place}: {subject} may not give Python's result, so auto would not compile it: {reason}")
        elif self.name == "compiled":
            raise InputError(f"{place}: {subject} does not compile: {reason} The auto engine runs it in Python.")
        else:
            self.note(f"{place}: {subject} runs in Python, because it does not compile: {reason}")

    def note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)
            logger.warning(note)
