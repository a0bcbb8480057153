"""Which engine runs what."""

import logging

from playchain.chain.blueprint import Blueprint, Entrant
from playchain.errors import InputError, suggest
from playchain.files import short_path
from playchain.games.board import BoardGame
from playchain.games.game import Game
from playchain.games.native_rules import NativeRules
from playchain.native import CannotCompile

ENGINES = ("auto", "compiled", "python")

logger = logging.getLogger("playchain")


class Engine:
    """`auto` compiles whatever compiles, `compiled` insists, and `python` compiles no behavior, rule or loop."""

    def __init__(self, name: str) -> None:
        if name not in ENGINES:
            raise InputError(f'unknown engine "{name}".{suggest(name, ENGINES)}')
        self.name, self.compiled = name, name != "python"
        self.notes: list[str] = []

    def blueprint(self, entrant: Entrant, game: Game) -> Blueprint:
        kind = entrant.kind
        # Owning a resource is the intended way to stay in Python, so it draws no note.
        if not self.compiled or kind.resources or not kind.behaviors:
            return Blueprint(entrant, game, None)
        step = kind.compile(entrant.name)
        if isinstance(step, CannotCompile):
            culprits = [item for item in kind.behaviors if item.function in step.callers] or kind.behaviors
            self._fall_back(f'"{culprits[0].name}"', step, culprits[0].file)
            return Blueprint(entrant, game, None)
        return Blueprint(entrant, game, step)

    def rules(self, game: Game) -> NativeRules | None:
        if not isinstance(game, BoardGame):
            return None
        rules = NativeRules(game.rules, compiled=self.compiled)
        if rules.refusal:
            self._fall_back(f'the game "{game.name}"', rules.refusal, game.rules.legal.__code__.co_filename)
        return rules

    def _fall_back(self, subject: str, refusal: CannotCompile, file: str) -> None:
        place = f"{short_path(refusal.file)}:{refusal.line}" if refusal.file else short_path(file)
        reason = refusal.reason if refusal.reason.endswith(("?", ".")) else f"{refusal.reason}."
        if self.name == "compiled":
            raise InputError(f"{place}: {subject} does not compile: {reason} The auto engine runs it in Python.")
        note = f"{place}: {subject} runs in Python, because it does not compile: {reason}"
        if note not in self.notes:
            self.notes.append(note)
            logger.warning(note)
