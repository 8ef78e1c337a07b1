"""The command and the variables that serve a record."""

import shlex
from collections.abc import Collection, Iterator
from pathlib import Path

from agents.engine.bench_flags import server_like_bench
from agents.engine.dialect import Dialect
from agents.engine.environment import library_path
from agents.engine.server import ask_binary
from agents.protocol.backends import BACKENDS
from agents.system.errors import InputError
from agents.system.progress import Progress
from orchestrator.exchange.record_facts import ServingFacts, Tuned
from orchestrator.results.serving import (
    Serving,
    as_measured,
    fit_to_serve,
    reminders,
    sampling_as_measured,
)

DEFAULT_ADDRESS = ("--host", "127.0.0.1", "--port", "8080")
NOT_MEASURED = "llama-bench measured it. This server has its settings, and was not itself measured."


def serving_of(facts: ServingFacts, *address: str, exact: bool, public: bool = False) -> Serving:
    """If exact, only the address differs from the trial's, and the places of files that moved."""
    facts = as_now(facts.model_copy(update={"command": facts.like_bench or facts.command}))
    config, build = facts.record.recipe, facts.prepared.build
    command = _in_place_of_bench(facts) if lacks_a_server(facts) else facts.command
    serving = as_measured(config, build, command, facts.env)
    if not exact:
        serving = fit_to_serve(serving, config, build, None if public else facts.device.host)
        if not facts.point.llama_bench:
            serving = sampling_as_measured(serving, config, facts.point)
    return serving.with_words(*address)


def as_tuned(serving: Serving, tuned: Tuned | None, but: Collection[str] = ()) -> Serving:
    """With the words that end a search's recommended command, `but` for those settings.

    Never with its host: the search may be somebody else's, who did without a key.
    """
    if tuned is None:
        return serving
    own = Serving("", tuned.serve_with, {}).without(*but)
    if host := own.settings().get("host"):
        serving = serving.noting(
            f"Only this machine can reach it. The answer of {tuned.experiment_id} has "
            f"{shlex.join(host)}, which you can add."
        )
    if words := own.without("host").arguments:
        note = f"Added, as in the answer of {tuned.experiment_id}: {shlex.join(words)}."
        serving = serving.with_words(*words).noting(note)
    return serving.noting(*reminders([name for name in tuned.add_again if name not in but]))


def lacks_a_server(facts: ServingFacts) -> bool:
    """Whether no server's command is stored, so that `serving_of` has to start the build."""
    return bool(facts.point.llama_bench and not facts.like_bench)


def serving_notes(facts: ServingFacts, serving: Serving) -> Iterator[str]:
    if facts.point.llama_bench:
        yield NOT_MEASURED
    else:
        slot = facts.context_tokens
        context = f", with a context of {slot:,} tokens in each slot" if slot else ""
        yield f"It was measured on {facts.device.host}{context}."
    yield from serving.notes
    if serving.notes:
        yield "--exact gives the trial's own command."
    yield from image_notes(facts)


def image_notes(facts: ServingFacts) -> Iterator[str]:
    if facts.prepared.build.image:
        image = facts.record.recipe.build.image or facts.prepared.build.image
        yield f"It ran inside the image {image}, and needs that image's libraries. Start it there."


def as_now(facts: ServingFacts) -> ServingFacts:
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


def _in_place_of_bench(facts: ServingFacts) -> list[str]:
    """What a trial would start for this config. Only its build can say how flags are spelled."""
    program = Path(facts.prepared.build.bin_folder, "llama-server").expanduser()
    if facts.prepared.build.image or not program.is_file():
        raise InputError(
            f"llama-bench measured this record, and {program} can't be started here to spell its "
            f"flags. Export it on {facts.device.host}, or measure its spec with a suite."
        )
    dialect = Dialect.from_help(ask_binary([str(program), "--help"], facts.env, Progress()))
    config, words = facts.record.recipe, facts.command
    bench = program.with_name("llama-bench")
    bench_help = ask_binary([str(bench), "--help"], facts.env, Progress()) if bench.exists() else ""
    named = words[words.index("--device") + 1].split("/") if "--device" in words else []
    if "--device" not in words and facts.device.backend != "cpu":
        # Its environment showed it these cards alone.
        name = BACKENDS[facts.prepared.build.backend].ggml_name
        named = [f"{name}{number}" for number in range(config.cards)]
    cards = [name for name in named if name != "none"]
    return server_like_bench(config, facts.prepared, dialect, bench_help, cards, facts.point)
