"""What differs between two configs, by content: a moved file or a respelt flag is no change."""

from collections.abc import Iterator, Mapping
from pathlib import PurePath
from typing import Literal, get_args

from agents.protocol.builds import BuildRequest, describe, source_identity
from agents.protocol.config import Config, FlagValue, Prepared
from agents.protocol.flags import FILE_FLAGS, files_in, settings_of, values_of
from agents.protocol.models import ModelFile, ModelRequest
from agents.system.frozen import Frozen, content_hash
from agents.system.keyring import recalled
from agents.system.short_hash import short_hash

Part = Literal["source", "build", "model", "drafter", "flag", "environment", "serving"]


class Difference(Frozen):
    part: Part
    name: str
    """Such as "source", "cmake GGML_NATIVE", "--threads" or "env OMP_PROC_BIND"."""
    before: str | None
    """None where it is not set."""
    after: str | None

    @property
    def words(self) -> str:
        return f"{self.name}: {self.before or 'unset'} → {self.after or 'unset'}"


def differences(
    before: Config,
    after: Config,
    before_prepared: Prepared | None = None,
    after_prepared: Prepared | None = None,
) -> tuple[Difference, ...]:
    """With both prepared, models are compared by their hashes, and toolchains too."""
    if before_prepared is None or after_prepared is None:
        before_prepared = after_prepared = None
    old, new = (
        {(part, name): (content, text) for part, name, content, text in _parts(config, prepared)}
        for config, prepared in ((before, before_prepared), (after, after_prepared))
    )
    found = []
    for part, name in old | new:
        was, old_text = old.get((part, name), (None, None))
        now, new_text = new.get((part, name), (None, None))
        if was == now:
            continue
        if old_text == new_text:
            old_text, new_text = _with_hash(old_text, was), _with_hash(new_text, now)
        found.append(Difference(part=part, name=name, before=old_text, after=new_text))
    order = get_args(Part)
    return tuple(sorted(found, key=lambda difference: order.index(difference.part)))


def flag_text(value: FlagValue) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return ", ".join(values_of(value)) or '""'


def _with_hash(text: str | None, content: object) -> str:
    """For other content under the same name."""
    digest = content if isinstance(content, str) else content_hash(content)
    return f"{text} ({short_hash(digest)})"


def _parts(config: Config, prepared: Prepared | None) -> Iterator[tuple[Part, str, object, str]]:
    """Each part's name, the content that identifies it, and how it is shown."""
    yield from _build_parts(config.build, prepared)
    yield "model", "model", *_model(config.model, prepared.model if prepared else None)
    if config.draft:
        yield "drafter", "drafter", *_model(config.draft, prepared.draft if prepared else None)
    hashes = prepared.file_sha256 if prepared else config.file_sha256
    for setting, value in settings_of(config.flags).items():
        content = _files(value, hashes) if setting in FILE_FLAGS else value
        yield "flag", f"--{setting}", content, flag_text(value)
    for name, text in config.env.items():
        yield "environment", f"env {name}", recalled(text), flag_text(text)
    yield "serving", "cards", config.cards, str(config.cards)
    yield "serving", "keep_history", config.keep_history, flag_text(config.keep_history)


def _build_parts(
    build: BuildRequest, prepared: Prepared | None
) -> Iterator[tuple[Part, str, object, str]]:
    identity = source_identity(build)
    patches = identity.pop("patches", None)
    yield "source", "source", identity, describe(build.source)
    if patches:
        yield "source", "patches", patches, ", ".join(patch.name for patch in build.patches)
    if backend := prepared.build.backend if prepared else build.backend:
        yield "build", "backend", backend, backend
    for name, text in build.cmake.items():
        yield "build", f"cmake {name}", text, flag_text(text)
    if build.image:
        image = build.image if build.run_in_image else f"{build.image}, to build only"
        yield "build", "image", image, image
    if prepared:
        yield "build", "arch", prepared.build.arch, prepared.build.arch
        yield "build", "toolchain", prepared.build.toolchain, prepared.build.toolchain


def _model(request: ModelRequest, file: ModelFile | None) -> tuple[object, str]:
    if file:
        return file.sha256, file.label
    name = PurePath(request.path or request.file or request.hf or "").name.removesuffix(".gguf")
    return request.sha256 or request.model_dump(), name


def _files(value: FlagValue, hashes: Mapping[str, str]) -> list[str]:
    named = (pair for text in values_of(value) for pair in files_in(text))
    return [hashes.get(path, path) + scale for path, scale in named]
