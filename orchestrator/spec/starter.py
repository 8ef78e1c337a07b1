"""First specs: a shipped one, or a user's llama-server command line turned into one."""

import os
import shutil
from pathlib import Path

from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from agents.protocol.config import FlagValue
from agents.protocol.flags import FILE_FLAGS, files_in, setting_of, values_of
from agents.system.errors import InputError
from agents.system.folders import expand_home, shipped_folder
from agents.system.secrecy import SECRET
from orchestrator.spec.build_section import UPSTREAM
from orchestrator.spec.document import Document
from orchestrator.spec.flags import (
    read_command_line,
    why_left_out,
    why_refused,
    why_variable_refused,
)
from orchestrator.spec.load import expand
from orchestrator.spec.spec_secrets import text_with_marks
from orchestrator.spec.writing import as_yaml

_TEMPLATE = """\
# Made from a llama-server command line. `paddock plan` shows what it would run.
{left_out}{parts}configs:
  current: {{}}
  # A first question; replace it with yours.
  tuned:
    sweep: {{{sweep}}}
baseline: current
workloads:
  mixed: {{suite: mixed, tokens: 128{temperature}}}
"""


def quickstart() -> str:
    return (shipped_folder("experiments") / "quickstart.yaml").read_text(encoding="utf-8")


def study_file(name: str) -> Path:
    """By the spec's name, such as `depth-small`, or by its file's."""
    files = sorted(shipped_folder("experiments").glob("[0-9]-*.yaml"), key=lambda file: file.stem)
    studies = {file.stem.partition("-")[2]: file for file in files}
    for study, file in studies.items():
        if name in (study, file.stem, file.name):
            return file
    raise InputError(f'There is no study "{name}". Choose from {", ".join(studies)}.')


def spec_from_command(command: str, destination: Path) -> str:
    try:
        line = read_command_line(
            os.path.expandvars(command).strip().removeprefix("$ ").removeprefix("env ")
        )
    except ValueError as error:
        raise InputError(f"--from {error}") from None
    given = {setting_of(name)[0]: value for name, value in line.flags.items()}
    models = _models(given)
    left_out: list[str] = []
    flags: dict[str, object] = {}
    for name, value in line.flags.items():
        setting = setting_of(name)[0]
        if setting == "spec-draft-device" and value != "none":
            left_out.append(f"{name}: the drafter goes on the cards that Paddock assigns")
        elif why := why_left_out(name) or why_refused(name, value):
            if setting not in ("model", "hf-repo", "hf-file", "spec-draft-model"):
                left_out.append(f"{name}: {why.removesuffix(' Remove it.').rstrip('.')}")
        else:
            flags[name] = _as_written(setting, value)
    env = {}
    for name, text in line.env.items():
        if name.startswith("LLAMA_ARG_"):
            raise InputError(f"--from sets {name}, which acts as a flag. Give the flag instead.")
        if why := why_variable_refused(name):
            left_out.append(f"{name}: {why.removesuffix(' Remove it.').rstrip('.')}")
        else:
            env[name] = _scalar(text)
    named_devices = str(given.get("device", ""))
    vulkan, cards = "Vulkan" in named_devices, named_devices.count(",") + 1
    base = {
        "model": "target",
        "draft": "drafter" in models and "drafter",
        "cards": cards > 1 and cards,
        "flags": flags,
        "env": env,
    }
    parts = {
        "builds": {"main": _build(line.program) | ({"backend": "vulkan"} if vulkan else {})},
        "models": models,
        "base": {key: value for key, value in base.items() if value},
    }
    speculative = "drafter" in models or "draft-" in str(given.get("spec-type"))
    temperature = given.get("temp")
    text = _TEMPLATE.format(
        left_out="".join(f"# Left out {note}.\n" for note in left_out),
        parts=as_yaml(parts),
        sweep="spec-draft-n-max: [2, 3, 4, 6]" if speculative else _ubatches(given),
        temperature=f", temperature: {temperature}" if isinstance(temperature, str) else "",
    )
    expand(Document.parse(destination, text))
    if (marked := text_with_marks(text)) == text:
        return text
    return f"{marked}# {SECRET}:… stands for a secret that is kept on this machine.\n"


def _ubatches(given: dict[str, FlagValue]) -> str:
    """None above the batch, which llama.cpp would run as the batch."""
    batch = str(given.get("batch-size"))
    largest = min(1024, int(batch)) if batch.isdecimal() and int(batch) >= 4 else 1024
    return f"ubatch-size: [{largest // 4}, {largest}]"


def _models(given: dict[str, FlagValue]) -> dict[str, dict[str, str]]:
    text = {setting: value for setting, value in given.items() if isinstance(value, str)}
    if "model" in text:
        models = {"target": {"path": _absolute(text["model"])}}
    elif "hf-repo" in text and "hf-file" in text:
        models = {"target": {"hf": text["hf-repo"].partition(":")[0], "file": text["hf-file"]}}
    else:
        raise InputError(
            "--from needs the model's exact file: -m FILE, or -hf OWNER/REPO with --hf-file FILE."
        )
    if "spec-draft-hf" in given:
        raise InputError("--from needs the drafter's exact file: give it with -md FILE.")
    if "spec-draft-model" in text:
        models["drafter"] = {"path": _absolute(text["spec-draft-model"])}
    return models


def _build(program: str | None) -> dict[str, str]:
    if program and Path(program).name != "llama-server":
        raise InputError(f'--from must be a llama-server command, and this one runs "{program}".')
    found = program and (program if "/" in program else shutil.which(program))
    if found:
        return {"bin": str(Path(_absolute(found)).parent)}
    return {"git": UPSTREAM, "ref": "master"}


def _as_written(setting: str, value: FlagValue) -> object:
    texts = values_of(value)
    if setting in FILE_FLAGS:
        texts = tuple(",".join(_absolute(p) + scale for p, scale in files_in(t)) for t in texts)
    written = [_scalar(text) for text in texts]
    return written[0] if len(written) == 1 else written or value


def _scalar(text: str) -> object:
    """Whole numbers are written bare; anything YAML might take for something else, quoted."""
    if text.isascii() and text.isdecimal() and len(text) < 19 and str(int(text)) == text:
        return int(text)
    return text if text.isprintable() else DoubleQuotedScalarString(text)


def _absolute(path: str) -> str:
    """The command's paths start at the current folder, and a spec's at its own."""
    return os.path.normpath(expand_home(path).absolute())
