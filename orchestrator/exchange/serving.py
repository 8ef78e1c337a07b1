"""The command and the variables that a record's server was really started with."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from agents.engine.bench_flags import drops_flash_attention
from agents.engine.command import context_tokens_for, server_arguments
from agents.engine.dialect import Dialect
from agents.engine.environment import library_path
from agents.engine.server import ask_binary
from agents.protocol.backends import BACKENDS
from agents.protocol.tensor_placement import with_shorthands_last
from agents.system.errors import InputError
from agents.system.progress import Progress
from orchestrator.exchange.record_facts import RecordFacts

# Paddock gives a trial these in place of a login's own.
_OF_THE_TRIAL = ("PATH", "LANG", "HOME", "XDG_CONFIG_HOME")
_FLAG = re.compile(r"--?[A-Za-z][\w.-]*")


@dataclass(frozen=True)
class Serving:
    program: str
    arguments: tuple[str, ...]
    env: dict[str, str]

    def by_flag(self) -> list[list[str]]:
        """Each flag with its values, to be written on a line of its own."""
        groups: list[list[str]] = []
        for word in self.arguments:
            if not groups or _FLAG.fullmatch(word):
                groups.append([])
            groups[-1].append(word)
        return groups


def serving_of(facts: RecordFacts, host: str, port: str) -> Serving:
    """Only the address differs from the trial's, and the places of files that have moved."""
    facts = _as_now(facts)
    program, *arguments = _in_place_of_bench(facts) if facts.point.llama_bench else facts.command
    for flag, value in (("--host", host), ("--port", port)):
        # The last: an earlier one may be another flag's value.
        arguments[len(arguments) - arguments[::-1].index(flag)] = value
    asked = facts.record.recipe.env | facts.prepared.build.run_env
    env = {n: v for n, v in facts.env.items() if n not in _OF_THE_TRIAL or n in asked}
    return Serving(program, tuple(arguments), env)


def serving_notes(facts: RecordFacts) -> Iterator[str]:
    if facts.point.llama_bench:
        yield "llama-bench measured it. This server has its settings, and was not itself measured."
    else:
        slot = facts.context_tokens
        context = f", with a context of {slot:,} tokens in each slot" if slot else ""
        yield f"As it was measured on {facts.device.host}{context}."
    if facts.prepared.build.image:
        image = facts.record.recipe.build.image or facts.prepared.build.image
        yield f"It ran inside the image {image}, and needs that image's libraries. Start it there."


def _as_now(facts: RecordFacts) -> RecordFacts:
    then, now = facts.prepared, facts.parts_now
    if now is None:
        return facts
    files = (then.model, now.model), (then.draft, now.draft)
    moved = {old.path: new.path for old, new in files if old and new}
    program = Path(now.build.bin_folder, Path(facts.command[0]).name)
    command = (str(program), *(moved.get(word, word) for word in facts.command[1:]))
    env = {name: value for name, value in facts.env.items() if name != "LD_LIBRARY_PATH"}
    env |= library_path(now.build, facts.record.recipe.env)
    return facts.model_copy(update={"prepared": now, "command": command, "env": env})


def _in_place_of_bench(facts: RecordFacts) -> list[str]:
    """What a trial would start for this config. Only its build can say how flags are spelled."""
    program = Path(facts.prepared.build.bin_folder, "llama-server").expanduser()
    if facts.prepared.build.image or not program.is_file():
        raise InputError(
            f"llama-bench measured this record, and {program} can't be started here to spell its "
            f"flags. Export it on {facts.device.host}, or measure its spec with a suite."
        )
    dialect = Dialect.from_help(ask_binary([str(program), "--help"], facts.env, Progress()))
    config, words = facts.record.recipe, facts.command
    flags, bench = with_shorthands_last(config.flags), program.with_name("llama-bench")
    bench_help = ask_binary([str(bench), "--help"], facts.env, Progress()) if bench.exists() else ""
    if drops_flash_attention(config, bench_help, dialect):
        flags["flash-attn"] = False
    config = config.model_copy(update={"flags": flags})
    named = words[words.index("--device") + 1].split("/") if "--device" in words else []
    if "--device" not in words and facts.device.backend != "cpu":
        # Its environment showed it these cards alone.
        name = BACKENDS[facts.prepared.build.backend].ggml_name
        named = [f"{name}{number}" for number in range(config.cards)]
    context_tokens = context_tokens_for(
        config, [facts.point.model_copy(update={"llama_bench": None})]
    )
    cards = [name for name in named if name != "none"]
    return server_arguments(config, facts.prepared, dialect, cards, context_tokens)
