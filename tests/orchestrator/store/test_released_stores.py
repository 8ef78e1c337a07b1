import pytest

from orchestrator import api
from orchestrator.store import contests
from orchestrator.store.database import Store
from tests.orchestrator.store.old_stores import DUMPS, contents, install_released
from tests.support.lab import result_of, verdicts


@pytest.mark.parametrize("dump", DUMPS, ids=lambda path: path.stem)
def test_a_store_of_every_released_format_opens_whole(any_database, lab, dump, tmp_path):
    store = install_released(tmp_path, dump)
    before = {table: len(rows) for table, rows in contents(store).items()}

    assert verdicts(lab.report("first")) == {"plain": "record", "typo": "invalid"}
    fast = result_of(lab.report("second"), "fast")
    assert (round(fast.gain, 2), fast.acceptance, fast.opponent) == (0.5, 0.5, "record:plain")
    [record] = lab.records()
    assert (record.config, round(record.value, -1)) == ("fast", 1500)
    assert (record.lane_fields.id, record.recipe.env) == (record.lane, {"STAND_IN_TPS": "1500"})
    assert sum(log["phase"] != "check" for log in lab.ask("logs", "second")) == 10
    alarms = [r for watch in api.list_watches() for card in watch.cards for r in card.regressions]
    expected = [("4" * 40, "6" * 40)] if dump.stem >= "0009" else []
    assert [(alarm.commit, alarm.mended_commit) for alarm in alarms] == expected
    assert before.items() <= {table: len(rows) for table, rows in contents(store).items()}.items()


def test_a_contest_that_concluded_earlier_keeps_its_rule_for_loops(any_database, lab, tmp_path):
    [dump] = [dump for dump in DUMPS if dump.stem == "0005"]
    install_released(tmp_path, dump)
    lab.run("rounds: 1")
    with Store.open().read() as tx:
        new, *old = (contest.opening_rounds for contest in contests.latest(tx, 3))
    assert new == 3 and min(old) > 1000
