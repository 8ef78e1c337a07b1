"""First specs: a shipped one, or a user's llama-server command line turned into one."""

from pathlib import Path
from typing import Any

from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from agents.protocol.config import FlagValue
from agents.protocol.flags import values_of
from agents.protocol.sizes import batch_sizes, whole_number
from agents.system.errors import InputError
from agents.system.folders import shipped_folder
from agents.system.secrecy import SECRET
from orchestrator.spec.commands.setup import Setup
from orchestrator.spec.document import Document
from orchestrator.spec.draft_question import draft_sweep
from orchestrator.spec.load import expand
from orchestrator.spec.spec_secrets import text_with_marks
from orchestrator.spec.writing import as_yaml, comment

_TEMPLATE = """\
# Made from a llama-server command. `paddock plan` shows what it would run.
{remarks}{parts}configs:
  current: {{}}
  # A first question; replace it with yours.
  tuned:
    sweep: {{{sweep}}}
baseline: current
workloads:
{workloads}"""
_DECODE = "mixed: {{suite: mixed, tokens: 128, temperature: {temperature:g}}}"
_PREFILL = """\
  # The micro-batch decides how fast a prompt is read. For a question about decoding, use:
  # {decode}
  prompt: {{prompt_tokens: {tokens}, tokens: 16, temperature: {temperature:g}, metric: prefill_tps}}
"""
# Long enough to fill the largest micro-batch that is tried.
_PROMPT_TOKENS = 2048
_REPLY_ROOM_TOKENS = 32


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


def parts_of(setup: Setup) -> dict[str, Any]:
    """The sections of a spec that say how it serves."""
    models = {"target": setup.model} | ({"drafter": setup.draft} if setup.draft else {})
    base = {
        "model": "target",
        "draft": setup.draft and "drafter",
        "cards": setup.cards > 1 and setup.cards,
        "flags": {name: _as_written(value) for name, value in setup.flags.items()},
        "env": {name: _scalar(text) for name, text in setup.env.items()},
    }
    parts = {
        "devices": list(setup.devices),
        "builds": {"main": setup.build.model_dump(exclude_defaults=True)},
        "models": {name: model.model_dump(exclude_none=True) for name, model in models.items()},
        "base": {key: value for key, value in base.items() if value},
    }
    return {key: value for key, value in parts.items() if value}


def spec_of(setup: Setup, destination: Path) -> str:
    sweep, workloads = _first_question(setup)
    text = _TEMPLATE.format(
        remarks=comment(*map(str, setup.remarks)),
        parts=as_yaml(parts_of(setup)),
        sweep=sweep,
        workloads=workloads,
    )
    expand(Document.parse(destination, text))
    if (marked := text_with_marks(text)) == text:
        return text
    return f"{marked}# {SECRET}:… stands for a secret that is kept on this machine.\n"


def _first_question(setup: Setup) -> tuple[str, str]:
    """Values that llama.cpp would really run, and a workload whose figure they can move."""
    decode = _DECODE.format(temperature=setup.temperature)
    if sweep := draft_sweep(setup):
        return sweep, f"  {decode}\n"
    batch, ubatch = batch_sizes(setup.flags)
    current = min(batch, ubatch)
    tokens = max(_PROMPT_TOKENS, min(batch, 2 * current))
    if context := whole_number(setup.flags, "ctx-size") or setup.trained_tokens:
        slots = (
            (whole_number(setup.flags, "parallel") or 1)
            if whole_number(setup.flags, "ctx-size")
            else 1
        )
        tokens = max(1, min(tokens, context // slots - _REPLY_ROOM_TOKENS))
    current = min(current, tokens)
    sizes = [
        size for size in (current // 2, current * 2, current * 4) if size <= min(batch, tokens)
    ]
    sizes = [max(1, size) for size in ([current // 4, *sizes] if len(sizes) == 1 else sizes)]
    workloads = _PREFILL.format(decode=decode, tokens=tokens, temperature=setup.temperature)
    return f"ubatch-size: {sorted(set(sizes))}", workloads


def _as_written(value: FlagValue) -> object:
    written = [_scalar(text) for text in values_of(value)]
    return written[0] if len(written) == 1 else written or value


def _scalar(text: str) -> object:
    """Whole numbers are written bare; anything YAML might take for something else, quoted."""
    if text.isascii() and text.isdecimal() and len(text) < 19 and str(int(text)) == text:
        return int(text)
    return text if text.isprintable() else DoubleQuotedScalarString(text)
