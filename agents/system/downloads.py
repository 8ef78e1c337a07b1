"""Downloads that resume after an interruption and are verified before anything uses them."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from agents.system.errors import PaddockError
from agents.system.hashing import feed, remember_sha256
from agents.system.locks import hold
from agents.system.progress import Activity, Progress

# Tries in a row that bring no new byte.
_FRUITLESS_TRIES = 3
# A caching proxy may fetch a whole file before it sends the first byte.
_SILENCE_S = 300
_CONNECT_S = 30
# Twice the window in which the hub counts requests.
_LONGEST_WAIT_S = 600


@dataclass(frozen=True)
class Checksum:
    hexdigest: str
    kind: Literal["sha256", "git-blob"] = "sha256"
    """The hub identifies small files as git does."""


def download(
    url: str,
    target: Path,
    checksum: Checksum,
    progress: Progress,
    *,
    headers: Mapping[str, str] | None = None,
    label: str | None = None,
) -> None:
    """Make `target` exist with the expected content. If it exists, nothing is contacted."""
    label = label or target.name
    checksum = Checksum(checksum.hexdigest.lower(), checksum.kind)
    if target.exists():
        return
    with hold(target.with_name(f"{target.name}.lock"), f"another download of {label}", progress):
        if target.exists():
            return
        partial = target.with_name(f"{target.name}.partial")
        resumed = partial.exists()
        _fetch(url, partial, headers or {}, label, progress)
        found = _digest(partial, checksum, progress)
        if found != checksum.hexdigest and resumed:
            partial.unlink()
            _fetch(url, partial, headers or {}, label, progress)
            found = _digest(partial, checksum, progress)
        if found != checksum.hexdigest:
            partial.unlink()
            raise PaddockError(
                f"{label} from {without_credentials(url)} has checksum {found}, but "
                f"{checksum.hexdigest} was expected. The download was discarded; check the "
                "address and the checksum."
            )
        partial.replace(target)
        if checksum.kind == "sha256":
            remember_sha256(target, found)


def without_credentials(url: str) -> str:
    """The address as it may be shown or stored."""
    scheme, separator, rest = url.partition("://")
    authority, slash, path = rest.partition("/")
    return scheme + separator + authority.rpartition("@")[2] + slash + path.partition("?")[0]


def wait_for_rate_limit(headers: Mapping[str, str], label: str, progress: Progress) -> None:
    """For as long as an answer of 429 asks. Trying sooner would only be refused again."""
    from huggingface_hub.utils import parse_ratelimit_headers  # type: ignore[attr-defined]

    limit, after = parse_ratelimit_headers(headers), headers.get("Retry-After", "")
    seconds = max(limit.reset_in_seconds if limit else 0, int(after) if after.isdecimal() else 0)
    if seconds > _LONGEST_WAIT_S:
        raise PaddockError(
            f"The server of {label} takes no more requests from here for {seconds // 60} minutes. "
            "Run it again then. On the hub, HF_TOKEN raises the limit."
        )
    if seconds:
        progress.report(Activity(label=f"Waiting {seconds} s for the rate limit on {label}"))
        progress.sleep(seconds)


def _fetch(
    url: str, partial: Path, headers: Mapping[str, str], label: str, progress: Progress
) -> None:
    import httpx  # Slow to import, and most runs download nothing.

    failure = f"Could not download {label} from {without_credentials(url)}"
    fruitless = 0
    partial.touch()
    furthest = 0
    while True:
        # Not the size before this try: a server that ignores ranges starts over each time.
        furthest = max(furthest, partial.stat().st_size)
        limited: Mapping[str, str] | None = None
        try:
            _append_rest(url, partial, headers, label, progress)
            return
        except httpx.HTTPStatusError as error:
            cause = f"the server answered {error.response.status_code}"
            if error.response.status_code == httpx.codes.TOO_MANY_REQUESTS:
                limited = error.response.headers
            elif error.response.status_code < 500:
                raise PaddockError(f"{failure}: {cause}. Check the address and access.") from None
        except (httpx.InvalidURL, httpx.UnsupportedProtocol) as error:
            raise PaddockError(f"{failure}: {error}") from None
        except httpx.HTTPError as error:
            cause = str(error) or type(error).__name__
        except OSError as error:
            raise PaddockError(
                f"{failure}: {error}. Make room in {partial.parent} and run it again; the "
                "download resumes where it stopped."
            ) from None
        fruitless = 0 if partial.stat().st_size > furthest else fruitless + 1
        if fruitless == _FRUITLESS_TRIES:
            raise PaddockError(
                f"{failure}: {cause}. Check the connection and run it again; the download "
                "resumes where it stopped."
            )
        if limited:
            wait_for_rate_limit(limited, label, progress)
        progress.sleep(0.5 * fruitless)


def _append_rest(
    url: str, partial: Path, headers: Mapping[str, str], label: str, progress: Progress
) -> None:
    import httpx

    done = partial.stat().st_size
    timeout = httpx.Timeout(_SILENCE_S, connect=_CONNECT_S)
    # Also from the first byte: the hub's storage refuses to send a very large file without one.
    sent = {**headers, "Accept-Encoding": "identity", "Range": f"bytes={done}-"}
    with httpx.stream("GET", url, headers=sent, follow_redirects=True, timeout=timeout) as reply:
        if reply.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE:
            return
        reply.raise_for_status()
        if reply.status_code != httpx.codes.PARTIAL_CONTENT:
            done = 0
        length = reply.headers.get("Content-Length", "")
        total = done + int(length) if length.isdigit() else None
        with partial.open("ab" if done else "wb") as file:
            for chunk in reply.iter_raw():
                done += file.write(chunk)
                progress.report(
                    Activity(label=f"Downloading {label}", done=done, total=total, unit="bytes")
                )


def _digest(path: Path, checksum: Checksum, progress: Progress) -> str:
    if checksum.kind == "sha256":
        digest = hashlib.sha256()
    else:
        digest = hashlib.sha1(b"blob %d\0" % path.stat().st_size)
    feed(digest, path, progress)
    return digest.hexdigest()
