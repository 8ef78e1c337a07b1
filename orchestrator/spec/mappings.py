"""A spec that a program gives as a mapping, written as the file that it stands for."""

import os
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from pathlib import Path

from agents.system.errors import InputError
from agents.system.folders import expand_home
from orchestrator.spec.document import DEEPEST, Document
from orchestrator.spec.spec_secrets import text_with_marks
from orchestrator.spec.writing import as_yaml, quoted


def text_of(spec: Mapping[str, object]) -> str:
    """Its relative paths start at the working folder, wherever it is saved."""
    data = {"name": "spec", **spec}
    folder = data.get("folder") or "."
    if isinstance(folder, str | os.PathLike):
        data["folder"] = expand_home(os.fspath(folder)).absolute()
    text = as_yaml(quoted(_plain(data, ())))
    return text_with_marks(Document.parse(Path("spec"), text).text)


def _plain(value: object, keys: tuple[object, ...]) -> object:
    if len(keys) > DEEPEST:
        raise InputError(f"spec: {keys[0]}: nested too deeply, or it contains itself.")
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str | os.PathLike):
        return str(os.fspath(value))
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    if isinstance(value, Mapping):
        return {str(key): _plain(inner, (*keys, key)) for key, inner in value.items()}
    if isinstance(value, Sequence) and not isinstance(value, bytes):
        return [_plain(item, (*keys, at)) for at, item in enumerate(value)]
    raise InputError(
        f"spec: {'.'.join(map(str, keys))}: must be text, a number, a path, a list or a mapping, "
        f"not {type(value).__name__}."
    )
