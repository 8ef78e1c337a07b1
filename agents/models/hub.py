"""Asks a Hugging Face hub about one repository's files, and downloads them.

`huggingface_hub` supplies addresses and the token, and makes no request: its requests report on
the environment, and its downloads are neither verified nor resumed by a later process.
"""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from urllib.parse import quote

import httpx
from huggingface_hub import constants, get_token, hf_hub_url
from pydantic import BaseModel, TypeAdapter, ValidationError

from agents.system.downloads import Checksum, download, without_credentials
from agents.system.errors import InputError, Missing, PaddockError
from agents.system.progress import Activity, Progress

_TRIES = 3
# A renamed repository takes one redirect, and a small file another.
_MAX_REDIRECTS = 5
# A mirror may have to ask its own source first.
_TIMEOUT = httpx.Timeout(120, connect=20)
# Enough to show the choice of quantisations without burying the message.
_MAX_LISTED = 30


@dataclass(frozen=True)
class HubFile:
    name: str
    checksum: Checksum


class _Listed(BaseModel):
    path: str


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
        self._headers = {"Accept-Encoding": "identity", **_authorisation()}

    def find(self, file: str) -> HubFile | None:
        self._progress.report(Activity(label=f"Looking up {self.name}"))
        reply = self._head(self._url(file))
        if reply.status_code == httpx.codes.NOT_FOUND:
            code = reply.headers.get("X-Error-Code")
            if code == "RevisionNotFound":
                raise Missing(
                    f'{self.name} has no revision "{self.revision}". '
                    "Set `revision` to one of its branches, tags or commits."
                )
            if code != "RepoNotFound":
                return None
        if reply.is_client_error:
            raise InputError(
                f"The hub refused access to {self.name} ({reply.status_code}). Check the name. For "
                "a gated or private repository, accept its terms and set HF_TOKEN on this host."
            )
        commit = reply.headers.get("X-Repo-Commit", "")
        etag = reply.headers.get("X-Linked-Etag") or reply.headers.get("ETag", "")
        digest = etag.removeprefix("W/").strip('"')
        if not re.fullmatch(r"[0-9a-f]{40} [0-9a-f]{40}([0-9a-f]{24})?", f"{commit} {digest}"):
            raise PaddockError(
                f"{without_credentials(self._endpoint)} gave no commit and checksum for {file}, "
                "so it can't be verified. Check HF_ENDPOINT, or download it and use `path`."
            )
        self.revision = commit
        return HubFile(file, Checksum(digest, "sha256" if len(digest) == 64 else "git-blob"))

    def download(self, file: HubFile, target: Path) -> None:
        url, label = self._url(file.name), f"{self.name}/{file.name}"
        download(url, target, file.checksum, self._progress, headers=self._headers, label=label)

    def gguf_choice(self) -> str:
        """A sentence that lists the GGUF files; empty if there are none, or no listing."""
        url = f"{self._endpoint}/api/models/{self.name}/tree/{quote(self.revision, safe='')}"
        try:
            reply = httpx.get(
                f"{url}?recursive=true", headers=self._headers, follow_redirects=True, timeout=20
            )
            listed = TypeAdapter(list[_Listed]).validate_json(reply.content)
        except (httpx.HTTPError, ValidationError):
            return ""
        wanted = re.compile(r".*(?<!-of-\d{5})\.gguf|.*-00001-of-\d{5}\.gguf")
        names = sorted(entry.path for entry in listed if wanted.fullmatch(entry.path))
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

    def _head(self, url: str) -> httpx.Response:
        for attempt in range(_TRIES):
            self._progress.sleep(0.5 * attempt)
            try:
                reply = self._head_within_hub(url)
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                cause = str(error) or type(error).__name__
                continue
            if not reply.is_server_error and reply.status_code != httpx.codes.TOO_MANY_REQUESTS:
                return reply
            cause = f"it answered {reply.status_code}"
        raise PaddockError(
            f"Could not ask {without_credentials(self._endpoint)} about {self.name}: {cause}. "
            "Check the connection and HF_ENDPOINT, or name a local file with `path`."
        )

    def _head_within_hub(self, url: str) -> httpx.Response:
        """A large file's checksum is on the redirect to its storage, so that is not followed."""
        with httpx.Client(headers=self._headers, timeout=_TIMEOUT) as client:
            reply = client.head(url)
            for _ in range(_MAX_REDIRECTS):
                if reply.next_request is None or "X-Linked-Etag" in reply.headers:
                    break
                reply = client.send(reply.next_request)
            return reply


def _authorisation() -> dict[str, str]:
    token = None if constants.HF_HUB_DISABLE_IMPLICIT_TOKEN else get_token()
    if not token:
        return {}
    # The HTTP client would quote an illegal header in its error.
    if not re.fullmatch(r"[!-~]+", token):
        raise InputError("The Hugging Face token holds a character that none can. Check HF_TOKEN.")
    return {"Authorization": f"Bearer {token}"}
