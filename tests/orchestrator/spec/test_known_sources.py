"""`plan` knows a source's content exactly as submission would pin it, or not at all."""

import pytest

from agents.protocol.builds import source_identity
from agents.system import folders
from agents.system.errors import InputError
from agents.system.progress import Progress
from orchestrator.api.submission import read_spec
from orchestrator.spec.known_sources import known_source
from orchestrator.spec.pin import pin_builds, with_sources
from tests.agents.builds.tiny_project import commit, repository, saying
from tests.support.synthetic_cards import SyntheticCard

CARD = SyntheticCard("gfx906").device


@pytest.mark.parametrize("build", ["{path: clone}", "{git: clone, ref: master}"])
def test_a_local_source_is_known_without_a_copy(lab, build):
    commit(repository(lab.folder / "clone"), saying("two"))
    loaded = read_spec(lab.spec(f"builds: {{main: {build}}}"))
    known = with_sources(loaded, "main", known_source).request_for(CARD)
    assert not list(folders.kept().glob("*"))
    pinned = pin_builds(loaded, (), Progress()).builds["main"].request_for(CARD)
    assert source_identity(known) == source_identity(pinned)


def test_a_remote_branch_is_not_guessed(lab):
    loaded = read_spec(lab.spec("builds: {main: {git: 'https://example.invalid/x', ref: master}}"))
    with pytest.raises(InputError, match="found at submission"):
        with_sources(loaded, "main", known_source).request_for(CARD)
