"""`paddock tune`: from how a user serves today, and what for, to an ordinary spec."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from agents.models.naming import model_named
from agents.protocol.flags import setting_of
from agents.protocol.sizes import shares_cache, stretches_context, whole_number
from agents.system.errors import InputError
from orchestrator.spec.commands.launch import Remark
from orchestrator.spec.commands.setup import Setup
from orchestrator.spec.document import Document, Location, Options, Unquoted
from orchestrator.spec.load import expand
from orchestrator.spec.spec_secrets import text_with_marks
from orchestrator.spec.starter import parts_of
from orchestrator.spec.values import Seconds
from orchestrator.spec.writing import as_yaml, comment


@dataclass(frozen=True)
class Use:
    """A typical request. Lengths are in tokens."""

    suite: str | None
    depth: int
    """Already in the cache, as a conversation's earlier turns are."""
    prompt: int | None
    """None for the suite's prompts as they are, which are a sentence or two."""
    answer: int
    context: int
    """For each client, if the user names none."""
    clients: int = 1
    requests: int | None = 1
    """In a trial."""


USES = {
    "chat": Use("mixed", 512, None, 128, 8192, requests=2),
    "coding": Use("code", 4096, 2048, 512, 32768),
    "long-prompts": Use(None, 0, 8192, 256, 32768),
    # As many clients as llama.cpp has slots by default.
    "serving": Use("mixed", 0, 512, 256, 4096, clients=4, requests=None),
}
# For a chat template and a suite's prompt.
_ROOM_TOKENS = 256


@dataclass(frozen=True)
class Wishes:
    use: str = "chat"
    other_models: Sequence[str] = ()
    draft: str | None = None
    context: int | None = None
    max_kl: float | None = None
    budget: str | None = None
    devices: Sequence[str] = ()


def command_for(model: str) -> str:
    """With llama.cpp's defaults, and so the llama-server on the PATH."""
    request = model_named(model)
    if request.path and " -" in model and not Path(request.path).exists():
        raise InputError("That looks like a command, not a model. Give it with --from.")
    named = ["-m", request.path] if request.path else ["-hf", str(request.hf)]
    return shlex.join([*named, *(["--hf-file", request.file] if request.file else [])])


def options_of(setup: Setup, wishes: Wishes, given_by: str, *, has_bin: bool) -> Options:
    """`given_by` is what the user calls the start."""
    build = "--bin" if has_bin else "llama-server" if setup.build_remarks else given_by
    if setup.build.git:
        build = "Building llama.cpp, for want of --bin or a llama-server on the PATH"
    options: dict[Location, str] = {(): given_by, ("builds",): build, ("devices",): "--devices"}
    models: dict[str, object] = dict(parts_of(setup)["models"])
    for knob, names in _knobs(models, wishes).items():
        option = "--draft" if knob == "draft" else "A further model"
        options |= {("models", name): option for name in names[1:]}
    return options


def tuning_spec(
    setup: Setup, wishes: Wishes, options: Options | None = None
) -> tuple[str, list[Remark]]:
    """Its text, and where it differs from what the user gave or rests on more."""
    if wishes.use not in USES:
        raise InputError(f'There is no use "{wishes.use}". Give --for one of: {", ".join(USES)}.')
    if wishes.other_models and wishes.max_kl is None:
        raise InputError(
            "Other weights give other text. Say how far it may be from the first model's, as in "
            "--max-kl 0.02, or give one model."
        )
    if wishes.max_kl is not None and not 0 < wishes.max_kl <= 10:
        raise InputError("--max-kl must be above 0 and at most 10. Leave it out to trade nothing.")
    try:
        TypeAdapter(Seconds | None).validate_python(wishes.budget)
    except ValidationError:
        raise InputError("--budget must be a time with its unit, such as 90s, 45m or 2h.") from None
    kept = {word.lstrip("-") for word in setup.serves_with}
    remarks = [x for x in setup.remarks if setting_of(x.subject)[0] not in {"ctx-size", *kept}]
    if setup.build.git:
        why = "there is no llama-server on the PATH. To measure your own, give --bin DIR"
        remarks = [
            replace(x, why=why) if x in setup.build_remarks and x.kind == "assumed" else x
            for x in remarks
        ]
    setup, use = _sized(setup, USES[wishes.use], wishes.context, remarks)
    spec: dict[str, Any] = {"name": f"tune-{wishes.use}", **parts_of(setup)}
    if wishes.devices:
        spec["devices"] = list(wishes.devices)
    if setup.build.git and not setup.build.backend:
        # On these, neither backend is the faster for every model.
        vulkan = {"backend": "vulkan", "only": ["hip", "sycl"]}
        spec["builds"]["vulkan"] = spec["builds"]["main"] | vulkan
        spec["base"]["build"] = "main"
    spec["configs"] = {"current": {}}
    spec["workloads"] = {wishes.use: _workload(use, setup.temperature)}
    spec["search"] = {"over": "auto"}
    if also := _knobs(spec["models"], wishes):
        spec["search"]["also"] = also
    if setup.serves_with:
        spec["search"]["serve_with"] = shlex.join(setup.serves_with)
    if setup.add_again:
        spec["search"]["add_again"] = list(setup.add_again)
    if wishes.max_kl is not None:
        spec["quality"] = {"max_kl": wishes.max_kl}
    if wishes.budget:
        spec["budget"] = wishes.budget
    head = comment("Made by `paddock tune`; `paddock run` runs it.", *map(str, remarks))
    text = head + as_yaml(spec)
    expand(replace(Document.parse(Path("tune"), text), options=options or {}))
    return text_with_marks(text), remarks


def _sized(setup: Setup, use: Use, asked: int | None, remarks: list[Remark]) -> tuple[Setup, Use]:
    """With a context that every trial and the answer keep, and a request that fits it."""
    context, slots = (whole_number(setup.flags, name) for name in ("ctx-size", "parallel"))
    flags = {name: v for name, v in setup.flags.items() if setting_of(name)[0] != "ctx-size"}
    if use.clients > 1:
        use = replace(use, clients=slots if slots and slots > 1 else use.clients)
        if not slots and (asked or context):
            # As llama.cpp does by default, so that each client may still use all of it.
            flags["kv-unified"] = True
    slots = slots or use.clients
    is_shared = shares_cache(flags)
    trained = setup.trained_tokens
    if context == 0 and not (asked or trained):
        raise InputError(
            "The command asks for the model's whole context, and the model is not here to say how "
            "long that is. Give it with --context."
        )
    context = asked or context or (trained if context == 0 else None)
    if not context:
        context = min(use.context, trained or use.context) * (1 if is_shared else slots)
        is_all = trained and trained <= use.context
        why = "it is all that the model has" if is_all else "--context gives another"
        remarks.append(Remark("assumed", f"a context of {context:,}", why))
    if asked and trained and asked > trained * slots and not stretches_context(setup.flags):
        raise InputError(f"The model was trained for {trained:,} tokens. Lower --context.")
    room = min(context // (use.clients if is_shared else slots), trained or context)
    fitted = _within(use, room)
    if fitted != use:
        why = f"a request has room for {room:,} tokens, so it is shorter than the typical one"
        remarks.append(Remark("changed", "the request", why))
    return replace(setup, flags=flags | {"ctx-size": str(context)}), fitted


def _within(use: Use, room: int) -> Use:
    needed = use.depth + (use.prompt or 0) + use.answer
    if room < 2 * _ROOM_TOKENS:
        raise InputError(
            f"A request would have {room:,} tokens of context, too few to tune. Raise --context "
            f"until each slot has {2 * _ROOM_TOKENS}."
        )
    share = min(1, (room - _ROOM_TOKENS) / needed)
    prompt = use.prompt and int(share * use.prompt)
    return replace(use, depth=int(share * use.depth), prompt=prompt, answer=int(share * use.answer))


def _workload(use: Use, temperature: float) -> dict[str, object]:
    written = {
        "suite": use.suite,
        "limit": use.requests,
        "depths": use.depth and [use.depth],
        "prompt_tokens": use.prompt,
        "tokens": use.answer,
        "temperature": temperature,
        "concurrency": use.clients > 1 and use.clients,
        # The answer's tokens over the whole request's time.
        "metric": "wall_tps",
    }
    return {key: value for key, value in written.items() if value}


def _knobs(models: dict[str, object], wishes: Wishes) -> dict[str, list[str]]:
    """Adds the models that these knobs name."""

    def named(given: str, otherwise: str) -> str:
        request = model_named(given)
        stem = Path(request.path or request.file or "").stem or str(request.hf).rpartition(":")[2]
        name = otherwise if stem in models or not stem.isprintable() else stem
        models[name] = request.model_dump(exclude_none=True)
        return name

    others = [named(each, f"model-{at}") for at, each in enumerate(wishes.other_models, start=2)]
    also: dict[str, list[str]] = {"model": ["target", *others]} if others else {}
    if wishes.draft:
        also["draft"] = [Unquoted("null"), named(wishes.draft, "other-drafter")]
    return also
