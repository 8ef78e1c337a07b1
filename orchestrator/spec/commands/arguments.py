"""All the flags that a launch gives llama-server, from each of the places that it reads."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from agents.protocol.config import FlagValue
from agents.protocol.flags import setting_of, without_settings
from agents.protocol.sizes import BATCH_TOKENS
from agents.system.errors import InputError
from orchestrator.spec.commands import presets
from orchestrator.spec.commands.cards import VISIBLE_CARDS
from orchestrator.spec.commands.launch import Launch, Remark, require_known, text_of
from orchestrator.spec.commands.sources import Choice
from orchestrator.spec.commands.switches import from_preset, from_variables, is_switch
from orchestrator.spec.commands.wrappers import SHORTHAND, names_a_model
from orchestrator.spec.flags import (
    LAST_WINS,
    Given,
    collected,
    flags_given,
    overridden,
    why_left_out,
)

_READ_BY_LLAMA = re.compile(r"LLAMA_ARG_\w+|GGML_\w+|HSA_OVERRIDE_GFX_VERSION")
_CURLY_QUOTE = re.compile("[\u2018-\u201f]")
_NAME_ONE_MODEL = ("model", "model-url", "hf-repo", "docker-repo")
_OF_THE_ROUTER = ("models-preset", "models-dir")


def name_of(launch: Launch) -> str:
    """What to choose it by: its entry's name, or its model's."""
    pairs = zip(launch.words, launch.words[1:], strict=False)
    model = next((value for flag, value in pairs if names_a_model(flag)), "server")
    return launch.name or PurePosixPath(model.replace("\0", "")).name.removesuffix(".gguf")


def with_inherited(launch: Launch) -> Launch:
    """Typed into this shell, the command would get its variables."""
    names = [
        name
        for name in (os.environ if launch.inherits else ())
        if name not in launch.env and name not in launch.unset
        if name in VISIBLE_CARDS or _READ_BY_LLAMA.fullmatch(name)
    ]
    env = {**{name: os.environ[name] for name in names}, **launch.env}
    remarks = (Remark("assumed", name, "it is set in this shell") for name in names)
    return replace(launch, env=env).noting(*remarks)


def flags_of(launch: Launch, choice: Choice) -> tuple[dict[str, FlagValue], list[Remark]]:
    """Later ones win: config.ini, variables, a router's preset, the command line."""
    remarks = []
    earlier: list[Given] = []
    for path, keys in () if launch.container else presets.config_files():
        earlier += from_preset(keys)
        remarks.append(Remark("assumed", str(path), f"llama.cpp reads {', '.join(keys)} there"))
    earlier += from_variables(launch.env)
    try:
        typed = flags_given(launch.arguments)
        _require_plain([*earlier, *typed])
        _require_no_stray_unknown(typed)
        flags = collected([*earlier, *typed])
        if keys := _routers_choice(flags, launch, choice):
            # The router lays its own flags over the preset's, where others would add to them.
            replaced = {setting_of(each.name)[0] for each in typed}
            earlier += [x for x in from_preset(keys) if setting_of(x.name)[0] not in replaced]
            flags = collected([*earlier, *typed])
    except ValueError as error:
        raise InputError(f"--from {error}".replace("\0", "")) from None
    remarks += _clamp_micro_batch(flags)
    lost = [name for name in overridden(typed) if not why_left_out(name)]
    remarks += [Remark("left_out", f"an earlier {name}", LAST_WINS) for name in lost]
    return without_settings(flags, _OF_THE_ROUTER), remarks


def _require_plain(given: Sequence[Given]) -> None:
    for name, values in given:
        if SHORTHAND.fullmatch(name):
            raise InputError(
                f"--{name} stands for a model and settings that differ from build to build. Write "
                "them out, beginning with -hf OWNER/REPO:QUANT."
            )
        is_prose = setting_of(name)[0].endswith(("message", "prompt", "template"))
        if not is_prose and any(map(_CURLY_QUOTE.match, values)):
            raise InputError(
                f"The value of {name} is in curly quotes, which llama.cpp would take as part of "
                "it. Type straight ones."
            )


def _clamp_micro_batch(flags: dict[str, FlagValue]) -> Iterator[Remark]:
    names = {setting_of(name)[0]: name for name in flags}
    batch = str(flags.get(names.get("batch-size", ""), BATCH_TOKENS))
    asked = str(flags.get(name := names.get("ubatch-size", "")))
    if re.fullmatch(r"[0-9]{1,9} [0-9]{1,9}", f"{asked} {batch}") and int(asked) > int(batch) > 0:
        flags[name] = batch
        yield Remark("changed", name, f"llama.cpp runs {asked} as {batch}, the batch-size")


def _require_no_stray_unknown(given: Sequence[Given]) -> None:
    """Such a word may be any flags, even where the flag before it is left out."""
    for each in given:
        for word in each.values[not is_switch(each.name) :]:
            require_known(word)


def _routers_choice(flags: dict[str, FlagValue], launch: Launch, choice: Choice) -> presets.Keys:
    settings = {setting_of(name)[0]: str(value) for name, value in flags.items()}
    file, folder = map(settings.get, _OF_THE_ROUTER)
    is_router = not settings.keys() & _NAME_ONE_MODEL and (file or folder)
    if not (launch.preset or is_router):
        return {}
    text = launch.preset or (text_of(launch.path(file)) if file else "")
    models = presets.models_of_router(text, launch.path(folder) if folder else None)
    if not models:
        raise InputError("The preset has no model. Add a section with `model = FILE`.")
    return choice.among(list(models.items()))
