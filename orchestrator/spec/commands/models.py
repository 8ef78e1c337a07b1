"""The model and the drafter that a command's flags lead llama.cpp to."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from agents.models import llama_cache
from agents.models.fetch import cached_path
from agents.models.header import Header, read_header
from agents.models.hub_choice import DRAFTER_KINDS, companion_among, model_among
from agents.protocol.config import FlagValue
from agents.protocol.flags import settings_of, values_of
from agents.protocol.models import DEFAULT_QUANT, HUB_NAME, ModelRequest
from agents.system.errors import InputError, PaddockError
from agents.system.progress import Progress
from orchestrator.spec.commands.launch import Launch, Remark, is_on_windows, require_known

MODEL_FLAGS = (
    *("model", "model-url", "hf-repo", "hf-file", "docker-repo"),
    *("spec-draft-model", "spec-draft-hf"),
)
_HUB_URL = re.compile(r"https://(?:huggingface|hf)\.co/([^/]+/[^/]+)/resolve/([^/]+)/([^?#]+).*")
_KIND_OF_TYPE = {"draft-dflash2": "dflash", "draft-lilicorr": "dflash"}


class Models:
    def __init__(self, flags: Mapping[str, FlagValue], launch: Launch) -> None:
        self._launch = launch
        self._settings = settings_of(flags)
        self._cache = _cache_of(launch)
        self.remarks: list[Remark] = []
        self.flags: dict[str, FlagValue] = {}
        """What llama.cpp would add, for the files that it finds beside the model."""
        listed = ",".join(values_of(self._settings.get("spec-type"))).split(",")
        self._types = [name for name in listed if name not in ("", "none")]
        self._named = self._target()
        self.model = self._as_cached(self._named, "the model")
        drafter = self._drafter()
        self.draft = drafter and self._as_cached(drafter, "the drafter")
        self._add_projector()

    def header(self, search: Sequence[Path]) -> Header | None:
        """The model's, if it is on this host and can be read."""
        with suppress(OSError, InputError):
            path = cached_path(self.model, search)
            return read_header(path) if path else None
        return None

    def _text(self, setting: str) -> str | None:
        value = self._settings.get(setting)
        if value is None or value == "":
            return None
        if not isinstance(value, str):
            raise InputError(f"The command gives {setting} no value. Name the model after it.")
        require_known(value)
        return value

    def _target(self) -> ModelRequest:
        path, url = self._text("model"), self._text("model-url")
        if repository := self._text("hf-repo"):
            if path:
                self.remarks.append(Remark("left_out", "model", "llama.cpp prefers hf-repo"))
            return _on_hub(repository, self._text("hf-file"))
        if url and (found := _HUB_URL.fullmatch(url)):
            return ModelRequest(hf=found[1], revision=found[2], file=unquote(found[3]))
        if path and not self._text("docker-repo"):
            return self._local(path)
        if url or self._text("docker-repo"):
            raise InputError(
                "Paddock downloads models only from the hub. Download this one, and name it with "
                "-m FILE."
            )
        raise InputError("The command names no model. Add -m FILE or -hf OWNER/REPO:QUANT.")

    def _drafter(self) -> ModelRequest | None:
        file, repository = self._text("spec-draft-model"), self._text("spec-draft-hf")
        kinds = [_KIND_OF_TYPE.get(name, name.removeprefix("draft-")) for name in self._types]
        kinds = [kind for kind in DRAFTER_KINDS if kind in kinds]
        if repository:
            named = _on_hub(repository, file)
            beside = None if file else self._beside(named, kinds if self._types else DRAFTER_KINDS)
            return beside or named
        if file:
            return self._local(file)
        return self._beside(self._named, kinds) if self._named.hf else None

    def _beside(self, named: ModelRequest, kinds: Sequence[str]) -> ModelRequest | None:
        """A repository may ship a drafter beside its models, which llama.cpp then takes."""
        files = self._listing(named) if kinds else ()
        quant = named.quant or DEFAULT_QUANT
        model = named.file or model_among(files, quant) or ""
        for kind in kinds:
            if file := companion_among(files, model, f"{kind}-", quant):
                if not self._types:
                    self.flags["spec-type"] = f"draft-{kind}"
                why = f"llama.cpp takes it from {named.repository} as the drafter"
                self.remarks.append(Remark("assumed", file, why))
                return ModelRequest(hf=named.repository, file=file, revision=named.revision)
        return None

    def _listing(self, named: ModelRequest) -> Sequence[str]:
        # Only now: it loads huggingface_hub.
        from agents.models.hub import Repository

        with suppress(PaddockError):
            revision = named.revision or "main"
            return Repository(named.repository, revision, Progress(), is_patient=False).file_names()
        if self._cache and (snapshot := llama_cache.snapshot_of(named, self._cache)):
            return snapshot.files
        why = "the hub could not be asked. If it has one, name it under models, with file"
        self.remarks.append(Remark("assumed", f"no separate drafter in {named.repository}", why))
        return ()

    def _local(self, written: str) -> ModelRequest:
        path = self._launch.path(written)
        if is_on_windows(written):
            self.remarks.append(Remark("changed", written, f"under WSL it is {path}"))
        return ModelRequest(path=str(path))

    def _as_cached(self, named: ModelRequest, role: str) -> ModelRequest:
        """Paddock finds the usual cache by itself, but not one that only this command uses."""
        is_apart = named.hf and self._cache not in (None, llama_cache.cache_folder())
        if is_apart and (path := llama_cache.cached_file(named, self._cache)):
            self.remarks.append(Remark("changed", role, f"{named.hf} is {path}"))
            return ModelRequest(path=str(path))
        return named

    def _add_projector(self) -> None:
        named, settings = self._named, self._settings
        if (
            not self._text("hf-repo")
            or "mmproj" in settings
            or settings.get("mmproj-auto") is False
        ):
            return
        snapshot = self._cache and llama_cache.snapshot_of(named, self._cache)
        if not (snapshot and (model := snapshot.file_for(named))):
            why = f"if {named.repository} has one, llama.cpp loads it too. Give it as mmproj"
            self.remarks.append(Remark("left_out", "any vision projector", why))
        elif file := companion_among(snapshot.files, model, "mmproj", DEFAULT_QUANT):
            self.flags["mmproj"] = str(snapshot.folder / file)
            self.remarks.append(Remark("assumed", file, "llama.cpp loads it with the model"))


def _on_hub(repository: str, file: str | None) -> ModelRequest:
    if not HUB_NAME.fullmatch(repository):
        raise InputError(f'"{repository}" is no name on the hub. Use OWNER/REPO:QUANT.')
    name, _, quant = repository.partition(":")
    return ModelRequest(hf=name if file else f"{name}:{quant or DEFAULT_QUANT}", file=file)


def _cache_of(launch: Launch) -> Path | None:
    """None if it is inside a container, or not known."""
    with suppress(InputError):
        env = {"HOME": "/root"} if launch.container else dict(os.environ)
        return launch.path(str(llama_cache.cache_folder(env | dict(launch.env))))
    return None
