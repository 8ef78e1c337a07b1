"""`recheck --ref`: each record's build, made again from newer source where the user is."""

from collections.abc import Sequence
from pathlib import Path

from agents.builds.carrying import Carried, carry
from agents.builds.pinning import pin_git
from agents.protocol.builds import BuildRequest, GitSource, describe
from agents.service.inputs import fetch_inputs, send_inputs
from agents.service.membership import current_head
from agents.system.errors import InputError
from agents.system.progress import Progress
from orchestrator import api
from orchestrator.spec.build_section import UPSTREAM
from orchestrator.spec.document import Document
from orchestrator.spec.pin import located


def carry_records(
    record_ids: Sequence[str], ref: str, git: str | None, progress: Progress
) -> dict[str, tuple[Carried, BuildRequest | None]]:
    """All of them before any is measured, so that a branch that moves gives each one commit."""
    builds = {each: _build_of(each) for each in record_ids}
    given = git and located(git, Document(Path("here"), ""))
    urls = {each: given or _own_repository(each, build) for each, build in builds.items()}
    newer = {url: pin_git(url, ref, progress) for url in dict.fromkeys(urls.values())}
    head = current_head()
    done: dict[str, tuple[Carried, BuildRequest | None]] = {}
    for record_id, build in builds.items():
        # The lanes of one experiment mostly share a build.
        if twin := next((other for other in done if builds[other] == build), None):
            done[record_id] = done[twin]
            continue
        fetch_inputs(head, [build.source], progress)
        done[record_id] = carry(build, newer[urls[record_id]], progress)
    if head:
        send_inputs(head, (build.source for _, build in done.values() if build), progress)
    return done


def _build_of(record_id: str) -> BuildRequest:
    found = api.starting_record(record_id)
    if isinstance(found, str):
        raise InputError(found)
    return found.record.config.build


def _own_repository(record_id: str, build: BuildRequest) -> str:
    if isinstance(build.source, GitSource):
        return build.source.url
    raise InputError(
        f"Record {record_id} comes from {describe(build.source)}, which names no repository for "
        f"--ref. Say which, as in --git {UPSTREAM}, or name only other records."
    )
