"""An answer agrees with itself, and says no more than it knows. All is synthetic."""

from orchestrator.render.studies.verdicts import leaning_note, outcome_cell, reasons
from orchestrator.results.caveats import _carried_by_one_pair
from orchestrator.results.result import Basis, Pair, Result
from orchestrator.results.short_names import shared_parts, short_names
from orchestrator.results.studies.conclusion import _lane
from tests.orchestrator.results.studies.replay import Replay
from tests.orchestrator.results.studies.test_advice import LOSSY, said
from tests.orchestrator.results.studies.test_answer import Served


def result(config, gain=(None, None, None), pairs=(), **fields):
    own = (
        Pair(round=0, attempt="", value=a, opponent_attempt="", opponent_value=b) for a, b in pairs
    )
    where = {"device": "d", "model": None, "workload": "w", "depth": 0, "lane": "l"}
    known = {"metric": "decode_tps", "verdict": "undecided", "reason": "", "opponent": "plain"}
    gains = dict(zip(("gain", "gain_low", "gain_high"), gain, strict=True))
    return Result(config=config, evidence=Basis(pairs=tuple(own)), **where | known | gains | fields)


def test_a_challenger_is_told_with_its_own_count_of_rounds():
    lane = [result("a", (0.4, -0.1, 1), [(1, 1)] * 3), result("b", (0, -0.3, 0.3), [(1, 1)] * 8)]
    assert "but 3 rounds are too few" in _lane(lane, True, ())[1]


def test_an_undecided_interval_that_leaves_out_zero_is_probable_unless_the_two_are_twins():
    behind = result("a", (-0.6, -0.8, -0.2), [(1, 2)] * 2)
    assert outcome_cell(behind).text == "probably slower" and leaning_note([behind])
    assert "probably slower, but 2 rounds" in _lane([behind], True, ())[1]
    for other in (result("a", (0.1, -0.1, 0.3)), result("a", (0.2, 0.1, 0.3), same_settings=True)):
        assert outcome_cell(other).text == "undecided" and not leaning_note([other])


def test_one_pair_that_carries_a_gain_is_named():
    steady = [(134, 110), (133, 98), (130, 123), (116, 121), (118, 113), (95, 93), (121, 119)]
    (told,) = _carried_by_one_pair([result("two", (-0.049, -1, 1), [*steady, (29.9, 81)])], 0.01)
    assert "29.9 t/s against 81.0" in told and "−4.9% would be +8.9%" in told
    assert not list(_carried_by_one_pair([result("two", (0.088, -1, 1), steady)], 0.01))


def test_a_record_that_is_beaten_or_was_set_elsewhere_says_so():
    beaten = result("a", verdict="record", record_fate="since beaten by b.")
    assert outcome_cell(beaten).text == "former record"
    assert "named it first" in reasons([result("a", verdict="record", record_set_as="first")])[0]


def test_a_record_that_was_merely_met_is_known_by_its_first_name(lab):
    spec = "configs: {%s: {}}\nrounds: 2"
    own, met = (Replay(lab, lambda asked: 100).run(spec % name) for name in ("first", "again"))
    assert [r.record_set_as for r in (*own.results, *met.results)] == [None, "first"]


def test_configs_are_named_by_what_tells_them_apart():
    models = {"d/n=2/model=a": "Smol-360M-Q8_0", "d/n=2/model=b": "Smol-135M-Q8_0"}
    assert list(short_names(models).values()) == ["Smol-360M", "Smol-135M"]
    assert shared_parts(models) == ["d", "n=2"]
    for alike in ({"d": "m", "d/n=2": "m"}, {"model=a": "m", "model=b": "m"}):
        assert list(short_names(alike).values()) == list(alike)


def test_a_kl_within_rounding_is_no_change_to_accept(lab):
    def offset(config):
        return 0.002 * ("cache-type-k" in config.flags)

    served = Served(lab, lambda asked: {"a": 100, "q": 120}[asked.config], offset=offset)
    report = served.run(f"configs: {{a: {{}}, {LOSSY}}}")
    assert "You can use q: the change in output (the KL) is within rounding." in said(report)
