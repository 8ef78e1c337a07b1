"""Asks a Hugging Face hub about one repository's files, and downloads them.

`huggingface_hub` does the asking. Its downloads are neither verified nor resumed by a later
process, so those are ours.
"""

import os
import re
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import Literal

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

from agents.system.downloads import Checksum, download, without_credentials
from agents.system.errors import InputError, Missing, PaddockError
from agents.system.progress import Activity, Progress

# Its requests would otherwise report on the environment, and fetch what they need for that.
constants.HF_HUB_DISABLE_TELEMETRY = True

_TRIES = 3
# A mirror may have to ask its own source first.
_TIMEOUT_S = 120
# Enough to show the choice of quantisations without burying the message.
_MAX_LISTED = 30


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
    ) -> None:
        if constants.HF_HUB_OFFLINE:
            raise PaddockError(f"{name} is not cached, and HF_HUB_OFFLINE is set. Unset it.")
        self.name = name
        self.revision = revision
        self._progress = progress
        self._kind = kind
        self._endpoint = (os.environ.get("HF_ENDPOINT") or constants.ENDPOINT).rstrip("/")
        self._token = _token()

    def find(self, file: str) -> HubFile | None:
        self._progress.report(Activity(label=f"Looking up {self.name}"))
        if (found := self._metadata(file)) is None:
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

    def gguf_choice(self) -> str:
        """A sentence that lists the GGUF files; empty if there are none, or no listing."""
        hub = HfApi(self._endpoint, token=self._token or False)
        try:
            listed = hub.model_info(self.name, revision=self.revision, timeout=20).siblings or []
        except (httpx.HTTPError, ValueError, LookupError, TypeError):
            return ""
        wanted = re.compile(r".*(?<!-of-\d{5})\.gguf|.*-00001-of-\d{5}\.gguf")
        names = sorted(file.rfilename for file in listed if wanted.fullmatch(file.rfilename))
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

    def _metadata(self, file: str) -> HfFileMetadata | None:
        url, token = self._url(file), self._token or False
        for attempt in range(_TRIES):
            self._progress.sleep(0.5 * attempt)
            try:
                found = get_hf_file_metadata(url, token, _TIMEOUT_S, endpoint=self._endpoint)
                if found.commit_hash or found.location == url:
                    return found
                # A mirror has sent us on to another, which is not given the token.
                return get_hf_file_metadata(found.location, False, _TIMEOUT_S)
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
                    raise InputError(
                        f"The hub refused access to {self.name} ({status}). Check the name. For a "
                        "gated or private repository, accept its terms and set HF_TOKEN on this "
                        "host."
                    ) from None
                cause = f"it answered {status}"
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                cause = str(error) or type(error).__name__
        raise PaddockError(
            f"Could not ask {without_credentials(self._endpoint)} about {self.name}: {cause}. "
            "Check the connection and HF_ENDPOINT, or name a local file with `path`."
        )


def _token() -> str | None:
    token = None if constants.HF_HUB_DISABLE_IMPLICIT_TOKEN else get_token()
    # The HTTP client would quote an illegal header in its error.
    if token and not re.fullmatch(r"[!-~]+", token):
        raise InputError("The Hugging Face token holds a character that none can. Check HF_TOKEN.")
    return token
