"""A sweep over the draft length, in the words of the user's own build."""

import json
import mmap
import re
from contextlib import suppress
from pathlib import Path

from agents.models.compatibility import drafter_kind
from agents.models.fetch import cached_path
from agents.models.header import read_header
from agents.protocol.flags import settings_of, values_of
from agents.protocol.speculation import stages_in, type_of, types_in
from agents.system.errors import InputError
from orchestrator.spec.commands.setup import Setup

_LENGTHS = ("2", "3", "4", "6")
# From the help of a build that takes a stage's settings after a colon, as ik_llama.cpp does.
_STAGES_IN_HELP = b"--spec-type SPEC[:"


def draft_sweep(setup: Setup) -> str | None:
    """None where no model drafts, or where it is one of several stages."""
    if not (setup.draft or any(name.startswith("draft-") for name in types_in(setup.flags))):
        return None
    settings = settings_of(setup.flags)
    stages = [stage for text in values_of(settings.get("spec-type")) for stage in stages_in(text)]
    if all(stage == type_of(stage) for stage in stages) and not _takes_stages(setup):
        lengths = [length for length in _LENGTHS if length != settings.get("spec-draft-n-max")]
        return f"spec-draft-n-max: [{', '.join(lengths)}]"
    stages = stages or _drafters_stage(setup)
    if len(stages) != 1 or not type_of(stages[0]).startswith("draft-"):
        return None
    name, _, keys = stages[0].partition(":")
    others = [key for key in keys.split(",") if key and not re.match(r"n[_-]max=", key)]
    lengths = [length for length in _LENGTHS if f"n_max={length}" not in keys.split(",")]
    swept = [",".join([f"{name}:n_max={length}", *others]) for length in lengths]
    return f"spec-type: {json.dumps(swept)}"


def _takes_stages(setup: Setup) -> bool:
    """The program is only read, since nothing that a pasted command names is run."""
    path = Path(setup.build.bin or "")
    with suppress(OSError, ValueError):
        program = path / "llama-server" if path.is_dir() else path
        if setup.build.bin and program.is_file():
            with program.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as m:
                return m.find(_STAGES_IN_HELP) >= 0
    return False


def _drafters_stage(setup: Setup) -> list[str]:
    with suppress(OSError, InputError):
        if setup.draft and (path := cached_path(setup.draft)):
            return [f"draft-{drafter_kind(read_header(path))}"]
    return []
