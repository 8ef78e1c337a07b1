"""The `builds` and `models` of a spec, as written."""

import re
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, WithJsonSchema, model_validator

from agents.builds.options import check_options
from agents.protocol.backends import Backend
from agents.protocol.models import HUB_NAME
from agents.system.errors import InputError
from agents.system.secrecy import holds_secret
from orchestrator.spec.flags import NO_SECRET
from orchestrator.spec.validation import Below
from orchestrator.spec.values import (
    SCALAR_SCHEMA,
    MaybeEmptyText,
    Section,
    Sha256,
    Switch,
    Text,
    Texts,
)

UPSTREAM = "https://github.com/ggml-org/llama.cpp"
IN_IMAGE = "image:"
SOURCE_KINDS = ("git", "path", "archive", "pypi", "bin")
_GOES_WITH = {
    "ref": ("git",),
    "pr": ("git",),
    "side": ("git",),
    "cherry_pick": ("git",),
    "sha256": ("archive", "pypi"),
}
SOURCE_KEYS = frozenset({*SOURCE_KINDS, *_GOES_WITH})
_PYPI = re.compile(r"(?:([A-Za-z0-9][\w.-]*)\s*==\s*)?(\d[\w.+!]*)")

PullRequestNumber = Annotated[int, Field(gt=0, lt=10**9)]


class CherryPickSpec(Section):
    git: Text | None = None
    """The repository that has it; by default the build's own."""
    ref: Text | None = None
    pr: PullRequestNumber | None = None
    """Every commit of this pull request. With it, ref names the branch that it targets."""

    @model_validator(mode="after")
    def _names_one_thing(self) -> Self:
        if not (self.ref or self.pr):
            raise ValueError("needs ref or pr.")
        return self


def _picks(written: object) -> object:
    items = written if isinstance(written, list) else [written]
    return [{"ref": item} if isinstance(item, str) else item for item in items]


_PICK_SCHEMA = {"anyOf": [SCALAR_SCHEMA, CherryPickSpec.model_json_schema()]}


class BuildOverride(Section):
    git: Text | None = None
    """A repository's URL or path."""
    ref: Text | None = None
    """A branch, tag or commit. It is resolved to one commit at submission."""
    pr: PullRequestNumber | None = None
    """A pull request's number."""
    side: Literal["head", "base"] | None = None
    """With pr: the pull request itself, or its merge base."""
    cherry_pick: Annotated[
        tuple[CherryPickSpec, ...],
        BeforeValidator(_picks),
        WithJsonSchema({"anyOf": [_PICK_SCHEMA, {"type": "array", "items": _PICK_SCHEMA}]}),
    ] = ()
    """Commits to apply on top, in order."""
    path: Text | None = None
    """A working tree, as it is at submission."""
    archive: Text | None = None
    """A tar or zip file's URL or path. It needs sha256."""
    pypi: Text | None = None
    """A source distribution that holds llama.cpp, such as llama-cpp-python==0.3.38."""
    sha256: Sha256 | None = None
    bin: Text | None = None
    """A ready llama-server: its folder, the program under any name, or image:PROGRAM."""
    patches: Texts = ()
    """Patch files to apply, in order."""
    cmake: dict[str, MaybeEmptyText | None] = {}
    """CMake options, without -D."""
    backend: Backend | None = None
    """By default the device's own."""
    image: Text | None = None
    """A container image to build and run in."""
    run_in_image: Switch | None = None
    """off builds in the image and runs the trials on the host."""

    def pypi_release(self) -> tuple[str, str]:
        found = _PYPI.fullmatch(self.pypi or "")
        if not found:
            raise Below("pypi", "must name one release, such as llama-cpp-python==0.3.38.")
        return found[1] or "llama-cpp-python", found[2]

    @property
    def program_in_image(self) -> str | None:
        is_inside = self.bin is not None and self.bin.startswith(IN_IMAGE)
        return (self.bin or "").removeprefix(IN_IMAGE) if is_inside else None

    @property
    def has_source(self) -> bool:
        return any(getattr(self, kind) for kind in SOURCE_KINDS)

    def check_source(self, *, may_be_a_records: bool) -> None:
        kind = "git" if may_be_a_records and not self.has_source else self.one_of(*SOURCE_KINDS)
        for key, kinds in _GOES_WITH.items():
            if getattr(self, key) and kind not in kinds:
                raise Below(key, f"goes with {' or '.join(kinds)}, not with {kind}.")
        if self.ref and self.pr and self.side != "base":
            raise Below("pr", "give ref or pr, not both. To combine them, use cherry_pick.")
        if self.side and not self.pr:
            raise Below("side", "goes with pr.")
        if kind == "archive" and not self.sha256:
            raise Below("archive", "needs sha256 beside it, as sha256sum prints it.")
        if kind == "pypi":
            self.pypi_release()
        for key in ("patches", "cmake"):
            if kind == "bin" and getattr(self, key):
                raise Below(key, "has no effect on bin, which is already built.")

    @model_validator(mode="after")
    def _cmake_is_usable(self) -> Self:
        try:
            check_options({name: value or "" for name, value in self.cmake.items()})
        except InputError as error:
            raise Below("cmake", str(error)) from None
        for name, value in self.cmake.items():
            if holds_secret(name, value or ""):
                raise Below("cmake", f"{name}: {NO_SECRET}")
        return self


class BuildSpec(BuildOverride):
    for_: dict[str, BuildOverride] = Field(default={}, alias="for")
    """Overrides for the devices that a selector matches."""
    only: Texts = ()
    """Use this build only on the devices that one of these selectors matches."""

    def with_source_of(self, override: BuildOverride) -> BuildOverride:
        """This build, with the override's source keys in place of its own."""
        changes = {key: getattr(override, key) for key in override.model_fields_set & SOURCE_KEYS}
        replaced: set[str] = set()
        if changes.keys() & set(SOURCE_KINDS):
            replaced = set(SOURCE_KEYS)
        elif changes.keys() & {"ref", "pr"}:
            replaced = {"ref", "pr", "side"}
        return self.model_copy(update=dict.fromkeys(replaced) | changes)

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        self.check_source(may_be_a_records=True)
        layers: list[BuildOverride] = [self, *self.for_.values()]
        if self.has_source and self.run_in_image is not None and not any(x.image for x in layers):
            raise Below("run_in_image", "goes with image.")
        if any(x.program_in_image is not None and not (x.image or self.image) for x in layers):
            raise Below("bin", "names a program in an image, so it needs image beside it.")
        for selector, override in self.for_.items():
            try:
                keeps_source = not override.model_fields_set & SOURCE_KEYS
                self.with_source_of(override).check_source(may_be_a_records=keeps_source)
            except ValueError as error:
                key = f"{error.key} " if isinstance(error, Below) else ""
                raise Below("for", f"for {selector}, {key}{error}") from None
        return self


class ModelSpec(Section):
    path: Text | None = None
    """A GGUF file; of a split model, the first."""
    hf: Text | None = None
    """A Hugging Face repository, as owner/name, or owner/name:QUANT as llama.cpp's -hf takes it."""
    file: Text | None = None
    """The GGUF file in that repository. Without it, a plain Llama checkpoint is converted."""
    revision: Text | None = None
    """A branch, tag or commit of that repository."""
    sha256: Sha256 | None = None
    """Refuse any other content."""

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.one_of("path", "hf") == "path":
            for key in ("file", "revision"):
                if getattr(self, key):
                    raise Below(key, "goes with hf, not with path.")
        elif not HUB_NAME.fullmatch(self.hf or ""):
            raise Below("hf", "must be owner/name or owner/name:QUANT. A file goes under file.")
        elif self.file and ":" in (self.hf or ""):
            raise Below(
                "file", "the quantisation after the colon in hf names a file too. Keep one."
            )
        return self
