"""Asks a Hugging Face hub about one repository's files, and downloads them.

`huggingface_hub` does the asking. Its downloads are neither verified nor resumed by a later
process, so those are ours.
"""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import Literal, TypeVar

from huggingface_hub import (
    HfApi,
    HfFileMetadata,
    constants,
    get_hf_file_metadata,
    get_token,
    hf_hub_url,
)
from huggingface_hub.errors import HfHubHTTPError, RepositoryNotFoundError, RevisionNotFoundError
from huggingface_hub.utils import httpx  # type: ignore[attr-defined]

from agents.system.downloads import Checksum, download, wait_for_rate_limit, without_credentials
from agents.system.errors import InputError, Missing, PaddockError
from agents.system.progress import Activity, Progress

# Its requests would otherwise report on the environment, and fetch what they need for that.
constants.HF_HUB_DISABLE_TELEMETRY = True

_TRIES = 3
# A mirror may have to ask its own source first.
_TIMEOUT_S = 120
# Enough to show the choice of quantisations without burying the message.
_MAX_LISTED = 30
_IMPATIENT_S = 20

Answer = TypeVar("Answer")


class NoAnswer(PaddockError):
    """The hub did not say what a repository holds."""


class NoAccess(NoAnswer, InputError):
    pass


@dataclass(frozen=True)
class HubFile:
    name: str
    checksum: Checksum


class Repository:
    """The first answer fixes the commit, so all files come from the same one."""

    def __init__(
        self,
        name: str,
        revision: str,
        progress: Progress,
        kind: Literal["model", "dataset"] = "model",
        *,
        is_patient: bool = True,
    ) -> None:
        """One who has another source is not `is_patient`, and asks once."""
        if constants.HF_HUB_OFFLINE:
            raise NoAnswer(f"{name} is not cached, and HF_HUB_OFFLINE is set. Unset it.")
        self.name = name
        self.revision = revision
        self._progress = progress
        self._kind = kind
        self._tries, self._timeout_s = (_TRIES, _TIMEOUT_S) if is_patient else (1, _IMPATIENT_S)
        self._listed: list[str] | None = None
        self._endpoint = (os.environ.get("HF_ENDPOINT") or constants.ENDPOINT).rstrip("/")
        self._token = _token()

    def find(self, file: str) -> HubFile | None:
        self._progress.report(Activity(label=f"Looking up {self.name}"))
        if (found := self._asked(lambda: self._metadata(file))) is None:
            return None
        commit, digest = found.commit_hash or "", found.etag or ""
        if not re.fullmatch(r"[0-9a-f]{40} [0-9a-f]{40}([0-9a-f]{24})?", f"{commit} {digest}"):
            raise PaddockError(
                f"{without_credentials(self._endpoint)} gave no commit and checksum for {file}, "
                "so it can't be verified. Check HF_ENDPOINT, or download it and use `path`."
            )
        self.revision = commit
        return HubFile(file, Checksum(digest, "sha256" if len(digest) == 64 else "git-blob"))

    def download(self, file: HubFile, target: Path) -> None:
        url, label = self._url(file.name), f"{self.name}/{file.name}"
        headers = {"Authorization": f"Bearer {self._token}"} if self._token else {}
        headers["Accept-Encoding"] = "identity"
        download(url, target, file.checksum, self._progress, headers=headers, label=label)

    def file_names(self) -> list[str]:
        self._progress.report(Activity(label=f"Looking up {self.name}"))
        if self._listed is None:
            self._listed = self._asked(lambda: self._listing(self._timeout_s))
        if self._listed is None:
            raise NoAnswer(
                f"{without_credentials(self._endpoint)} does not list the files of {self.name}. "
                "Check the name, or give the file's own name as `file`."
            )
        return self._listed

    def gguf_choice(self) -> str:
        """A sentence that lists the GGUF files; empty if there are none, or no listing."""
        try:
            listed = self._listed or self._listing(_IMPATIENT_S) or []
        except httpx.HTTPError:
            return ""
        wanted = re.compile(r".*(?<!-of-\d{5})\.gguf|.*-00001-of-\d{5}\.gguf")
        names = sorted(filter(wanted.fullmatch, listed))
        more = f" and {len(names) - _MAX_LISTED} more" if len(names) > _MAX_LISTED else ""
        return f" Its GGUF files: {', '.join(names[:_MAX_LISTED])}{more}." if names else ""

    def _url(self, file: str) -> str:
        try:
            return hf_hub_url(
                self.name,
                file,
                repo_type=self._kind,
                revision=self.revision,
                endpoint=self._endpoint,
            )
        except ValueError:
            raise InputError(f'"{self.name}" is no name on the hub. Use owner/repo.') from None

    def _listing(self, timeout_s: int) -> list[str] | None:
        hub = HfApi(self._endpoint, token=self._token or False)
        try:
            found = hub.repo_info(
                self.name, revision=self.revision, repo_type=self._kind, timeout=timeout_s
            )
        except httpx.HTTPError:
            raise
        except (ValueError, LookupError, TypeError):
            return None
        if found.sha and re.fullmatch(r"[0-9a-f]{40}", found.sha):
            self.revision = found.sha
        return [file.rfilename for file in getattr(found, "siblings", None) or []]

    def _metadata(self, file: str) -> HfFileMetadata:
        url, token = self._url(file), self._token or False
        found = get_hf_file_metadata(url, token, self._timeout_s, endpoint=self._endpoint)
        if found.commit_hash or found.location == url:
            return found
        # A mirror has sent us on to another, which is not given the token.
        return get_hf_file_metadata(found.location, False, self._timeout_s)

    def _asked(self, question: Callable[[], Answer]) -> Answer | None:
        """None if the repository has no such thing."""
        for attempt in range(self._tries):
            self._progress.sleep(0.5 * attempt)
            try:
                return question()
            except RevisionNotFoundError:
                raise Missing(
                    f'{self.name} has no revision "{self.revision}". '
                    "Set `revision` to one of its branches, tags or commits."
                ) from None
            except HfHubHTTPError as error:
                status = error.response.status_code
                if status == HTTPStatus.NOT_FOUND and not isinstance(
                    error, RepositoryNotFoundError
                ):
                    return None
                if (
                    status < HTTPStatus.INTERNAL_SERVER_ERROR
                    and status != HTTPStatus.TOO_MANY_REQUESTS
                ):
                    raise NoAccess(
                        f"The hub refused access to {self.name} ({status}). Check the name. For a "
                        "gated or private repository, accept its terms and set HF_TOKEN on this "
                        "host."
                    ) from None
                cause = f"it answered {status}"
                if status == HTTPStatus.TOO_MANY_REQUESTS and attempt + 1 < self._tries:
                    wait_for_rate_limit(error.response.headers, self.name, self._progress)
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                cause = str(error) or type(error).__name__
        raise NoAnswer(
            f"Could not ask {without_credentials(self._endpoint)} about {self.name}: {cause}. "
            "Check the connection and HF_ENDPOINT, or name a local file with `path`."
        )


def _token() -> str | None:
    token = None if constants.HF_HUB_DISABLE_IMPLICIT_TOKEN else get_token()
    # The HTTP client would quote an illegal header in its error.
    if token and not re.fullmatch(r"[!-~]+", token):
        raise InputError("The Hugging Face token holds a character that none can. Check HF_TOKEN.")
    return token
