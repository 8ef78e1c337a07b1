"""The built-in prompt suites. Their prompts are model-written, and fixed once released."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from agents.system.errors import InputError


@dataclass(frozen=True)
class Prompt:
    kind: str
    text: str
    """For seeded text, its seed."""
    problem_id: str | None = None


@dataclass(frozen=True)
class Suite:
    name: str
    version: int
    classes: tuple[tuple[Prompt, ...], ...]
    """The prompts of each class, equally many."""

    @property
    def rounds(self) -> int:
        """How many rounds in a row share no prompt."""
        return len(self.classes[0])

    def prompts_for(self, round_number: int) -> tuple[Prompt, ...]:
        """One prompt of each class. Past `rounds` they come round in new combinations."""
        lap = round_number // self.rounds
        return tuple(
            prompts[(round_number + lap * position) % self.rounds]
            for position, prompts in enumerate(self.classes)
        )


_VERSION_AND_KINDS = {
    "mixed": (1, ("chat", "reasoning", "math", "code", "factual", "creative")),
    "code": (1, ("code",)),
}
SUITE_NAMES = tuple(_VERSION_AND_KINDS)

# Unlike any measured prompt, so that it leaves nothing of use in a cache or an n-gram table.
WARM_UP_PROMPT = "Recite the NATO phonetic alphabet from Alfa to Zulu, then recite it backwards."


@cache
def load_suite(name: str) -> Suite:
    if name not in _VERSION_AND_KINDS:
        raise InputError(f'There is no suite "{name}". Use one of: {", ".join(SUITE_NAMES)}.')
    version, kinds = _VERSION_AND_KINDS[name]
    return Suite(name, version, tuple(_read_class(kind) for kind in kinds))


def _read_class(kind: str) -> tuple[Prompt, ...]:
    file = files("agents.workloads") / "suite-prompts" / "mixed" / f"{kind}.txt"
    return tuple(Prompt(kind, line) for line in file.read_text(encoding="utf-8").splitlines())
