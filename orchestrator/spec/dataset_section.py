"""A workload's `dataset`, as written."""

import re
from typing import Annotated, Self

from pydantic import BeforeValidator, field_validator, model_validator

from agents.system.errors import InputError
from agents.workloads.datasets.hub import HubDataset
from agents.workloads.datasets.reading import KNOWN_SETS, SAMPLE_SETS
from orchestrator.spec.validation import Below, suggestion
from orchestrator.spec.values import Section, Text


def _letters(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).casefold()


_NAMES = {_letters(name): name for name in (*KNOWN_SETS, *SAMPLE_SETS)}
_NAMES |= {_letters(known.repository): name for name, known in KNOWN_SETS.items()}


class DatasetSpec(Section):
    name: Text | None = None
    """gsm8k, math-500, mbpp, humaneval, mt-bench or a sample set. By default the columns say."""
    path: Text | None = None
    """A JSON, JSONL, CSV, TSV, text or Parquet file, which may be gzipped."""
    hf: Text | None = None
    """A dataset's repository on the hub, as owner/name. By default the named set's own."""
    file: Text | None = None
    """The file in that repository."""
    revision: Text | None = None
    """A branch, tag or commit of that repository."""
    column: Text | None = None
    """In a file of your own, the column that holds the prompts."""

    @field_validator("name")
    @classmethod
    def _is_known(cls, name: str | None) -> str | None:
        if name and _letters(name) not in _NAMES:
            advice = suggestion(name, (*KNOWN_SETS, *SAMPLE_SETS))
            raise ValueError(f'there is no set "{name}". {advice} A file needs ./ or its ending.')
        return name and _NAMES[_letters(name)]

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        given = [key for key in ("path", "hf", "file", "revision", "column") if getattr(self, key)]
        if self.name in SAMPLE_SETS and given:
            raise Below(given[0], f"{self.name} ships with Paddock. Remove this key.")
        if self.name and self.column:
            raise Below("column", f"{self.name} has columns of its own. Remove this key, or name.")
        if self.path and (stray := [key for key in given if key not in ("path", "column")]):
            raise Below(stray[0], "is for the hub, and path names a file here. Keep one.")
        try:
            self.on_hub()
        except InputError as error:
            raise ValueError(str(error)) from None
        return self

    def on_hub(self) -> HubDataset | None:
        if self.path or self.name in SAMPLE_SETS:
            return None
        usual = KNOWN_SETS.get(self.name or _NAMES.get(_letters(self.hf or ""), ""))
        repository, file = self.hf or (usual and usual.repository), self.file
        if usual and repository == usual.repository:
            file = file or usual.file
        if not repository or not file:
            raise InputError("needs a set's name, or path, or hf and file.")
        return HubDataset(repository, file, self.revision or "main")


def _spelled_out(written: object) -> object:
    if not isinstance(written, str):
        return written
    is_file = _letters(written) not in _NAMES and re.search(r"[./~]", written)
    return {"path" if is_file else "name": written}


AnyDataset = Annotated[
    DatasetSpec, BeforeValidator(_spelled_out, json_schema_input_type=DatasetSpec | str)
]
