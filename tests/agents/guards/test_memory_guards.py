import pytest

from agents.devices.reader import ProcessUse
from agents.guards.admission import admit
from agents.guards.findings import Judgement
from agents.guards.spill import judge_spill
from agents.protocol.host_settings import GuardSettings
from agents.system.errors import PaddockError
from tests.agents.guards.synthetic_traces import SERVER, kinds, trace
from tests.support.synthetic_cards import GIB, MIB, SyntheticCard

DEFAULTS = GuardSettings()


def server(**fields):
    return {"processes": (ProcessUse(pid=SERVER, memory_bytes=4 * GIB, **fields),)}


def test_host_buffers_made_at_load_and_a_little_staging_are_no_spill():
    history = trace(server(host_memory_bytes=2200 * MIB), loaded=server(host_memory_bytes=2 * GIB))
    assert judge_spill(history, DEFAULTS) == Judgement()


def test_a_spill_that_starts_with_the_first_unmeasured_request_is_found():
    spilled = server(host_memory_bytes=3 * GIB)
    (finding,) = judge_spill(trace(spilled, spilled), DEFAULTS).findings
    assert (finding.kind, finding.transient) == ("spill", False)
    assert "from 8 MiB after loading to 3,072 MiB" in finding.message


def test_growth_that_only_the_card_counts_is_a_spill():
    history = trace({"host_memory_bytes": GIB}, loaded={"host_memory_bytes": 12 * MIB})
    assert kinds(judge_spill(history, DEFAULTS)) == ["spill"]


def test_memory_evicted_ever_since_loading_is_a_spill():
    evicted = server(evicted_bytes=200 * MIB)
    assert kinds(judge_spill(trace(evicted, loaded=evicted), DEFAULTS)) == ["spill"]


@pytest.mark.parametrize(
    ("allocated_gib", "host_mib", "found"),
    [(4, 2100, []), (6, 2100, ["spill"]), (6, 8, [])],
    ids=["pinned host buffers", "spilled", "never touched"],
)
def test_a_spill_that_is_complete_at_load_shows_against_the_log(allocated_gib, host_mib, found):
    steady = server(host_memory_bytes=host_mib * MIB)
    history = trace(steady, steady, arch="bmg-g31", loaded=steady, allocated=allocated_gib * GIB)
    assert kinds(judge_spill(history, DEFAULTS)) == found


def test_a_blind_or_loosened_spill_guard_says_so():
    assert judge_spill(trace(server()), DEFAULTS).unchecked
    assert "spill_mib" in judge_spill(trace({}), GuardSettings(spill_mib=9000)).unchecked[0]


def admitted(floor_mib, before_mib=None, cards=None):
    before = before_mib and before_mib * MIB
    cards = cards or [SyntheticCard(vram_bytes=1000 * MIB)]
    try:
        admit({"weights": floor_mib * MIB, "drafter": 0}, before, cards, DEFAULTS, "Shrink it.")
    except PaddockError as error:
        return str(error)
    return True


def test_what_may_fit_is_tried_and_what_cannot_is_refused_with_the_numbers():
    assert admitted(744) is True
    assert "745 MiB (weights 745 MiB), and 256 MiB" in admitted(745)
    assert "1,000 MiB free" in admitted(745)


def test_what_was_really_used_overrides_the_estimate_both_ways():
    assert admitted(5000, before_mib=990) is True
    assert "used 1,100 MiB" in admitted(10, before_mib=1100)


def test_cards_add_up_and_unknown_memory_is_tried():
    cards = [SyntheticCard(index=n, vram_bytes=1000 * MIB) for n in range(2)]
    assert admitted(1400, cards=cards) is True
    assert admitted(9000, cards=cards) is not True
    cards[1].set(memory_free_bytes=None)
    assert admitted(9000, cards=cards) is True


def test_a_misspelt_setting_is_refused():
    with pytest.raises(ValueError, match="spill_mb"):
        GuardSettings(spill_mb=1)
