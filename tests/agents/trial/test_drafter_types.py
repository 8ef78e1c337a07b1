import pytest

from agents.system.errors import PaddockError
from tests.support.one_trial import attempt
from tests.support.tiny_drafters import write_tiny_dflash_drafter
from tests.support.tiny_gemma4 import write_tiny_gemma4

ONE_THREAD = {"threads": "1"}


@pytest.fixture
def gemma(real_lab):
    write_tiny_gemma4(real_lab.folder / "target.gguf")
    write_tiny_gemma4(real_lab.folder / "assistant.gguf", assistant=True)
    return real_lab


def test_gemma_4s_assistant_drafts_without_a_spec_type(gemma):
    result = attempt(gemma, draft="assistant.gguf", flags=ONE_THREAD)
    assert result.outcome == "ok", result.reason
    assert all(sample.drafted_tokens for sample in result.measurements[0].samples)


def test_an_assistant_is_refused_as_an_ordinary_drafter(gemma):
    with pytest.raises(PaddockError, match="Use spec-type draft-mtp"):
        attempt(gemma, draft="assistant.gguf", flags={"spec-type": "draft-simple"})


def test_a_drafter_is_refused_as_the_model(gemma):
    write_tiny_gemma4(gemma.folder / "target.gguf", assistant=True)
    with pytest.raises(PaddockError, match="can only draft"):
        attempt(gemma)


def test_a_drafter_that_spec_default_would_leave_idle_is_refused(real_lab):
    draft = write_tiny_dflash_drafter(real_lab.folder / "dflash.gguf").name
    with pytest.raises(PaddockError, match="Add draft-dflash to spec-type"):
        attempt(real_lab, draft=draft, flags={"spec-default": True})
