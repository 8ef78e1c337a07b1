"""What is still known after a part of a script that may not have run, or ran in a subshell."""

from dataclasses import dataclass, field

from orchestrator.spec.commands.launch import Launch
from orchestrator.spec.commands.shell_words import Variables


@dataclass
class _Block:
    opener: str
    values: dict[str, list[str]]
    here: Launch
    changed: set[str] = field(default_factory=set)
    has_moved: bool = False


class Blocks:
    """The open ones, each named by the keyword or the operator that opened it."""

    def __init__(self, variables: Variables) -> None:
        self._variables = variables
        self._open: list[_Block] = []

    @property
    def innermost(self) -> str:
        return self._open[-1].opener if self._open else ""

    def open(self, opener: str) -> None:
        self._open.append(_Block(opener, dict(self._variables.values), self._variables.here))

    def next_branch(self, opener: str) -> None:
        if self._reach(opener):
            self._undo(self._open[-1])

    def close(self, opener: str) -> None:
        """Whatever the block changed is not known any more."""
        if self._reach(opener):
            self._undo(block := self._open.pop())
            self._variables.forget(*block.changed)
            if block.has_moved:
                self._variables.forget_folder()

    def keep(self, opener: str) -> None:
        if self._reach(opener):
            self._open.pop()

    def discard(self, opener: str) -> None:
        if self._reach(opener):
            self._undo(self._open.pop())

    def _reach(self, opener: str) -> bool:
        """Closes the blocks within it."""
        is_open = any(block.opener == opener for block in self._open)
        while is_open and self.innermost != opener:
            self.close(self.innermost)
        return is_open

    def _undo(self, block: _Block) -> None:
        now = self._variables
        names = now.values.keys() | block.values.keys()
        block.changed |= {name for name in names if now.values.get(name) != block.values.get(name)}
        block.has_moved |= now.here.folders != block.here.folders
        now.values, now.here = dict(block.values), block.here
