"""Kept sources travel through the head, by content: from a client to it, and on to the hosts."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from agents.builds.kept import Kept, is_usable, keep, kept_parts, scratch_folder
from agents.protocol.builds import Source
from agents.service.head import Head
from agents.system.progress import Activity, Progress
from agents.system.short_hash import short_hash

if TYPE_CHECKING:
    pass

# The largest snapshot or folder of binaries that can be unpacked.
MOST_BYTES = 8 << 30


def route_of(part: Kept) -> str:
    return f"/inputs/{part.kind}/{part.key}"


def send_inputs(head: Head, sources: Iterable[Source], progress: Progress) -> None:
    for part in dict.fromkeys(part for source in sources for part in kept_parts(source)):
        if part.is_here and not _head_has(head, part):
            progress.report(
                Activity(label=f"Sending the source {short_hash(part.key)} to the head")
            )
            with head.stream("PUT", route_of(part), part.chunks()):
                pass


def fetch_inputs(head: Head | None, sources: Iterable[Source], progress: Progress) -> None:
    """What the head lacks too is left for the build to look for, and to explain."""
    for source in dict.fromkeys(sources):
        for part in kept_parts(source):
            if head and not is_usable(part, progress) and _head_has(head, part):
                _download(head, part, progress)
        if not all(part.is_here for part in kept_parts(source)):
            keep(source, progress)


def _download(head: Head, part: Kept, progress: Progress) -> None:
    label = f"Fetching the source {short_hash(part.key)} from the head"
    with scratch_folder() as scratch:
        received = scratch / "received"
        with head.stream("GET", route_of(part)) as response, received.open("wb") as file:
            for chunk in response.iter_bytes():
                file.write(chunk)
                progress.report(Activity(label=label, done=file.tell(), unit="bytes"))
        part.keep(received, progress)


def _head_has(head: Head, part: Kept) -> bool:
    return head.call(f"{route_of(part)}/is-here") == b"true"
