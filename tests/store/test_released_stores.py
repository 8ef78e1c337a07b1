import sqlite3
from pathlib import Path

import pytest

from agents import folders
from tests.support.lab import result_of, verdicts

DUMPS = sorted(Path(__file__).with_name("released").glob("*.sql"))


@pytest.mark.parametrize("dump", DUMPS, ids=lambda path: path.stem)
def test_a_store_of_every_released_format_opens_whole(lab, dump):
    folders.home().mkdir()
    with sqlite3.connect(folders.home() / "paddock.db") as released:
        released.executescript(dump.read_text())

    assert verdicts(lab.report("first")) == {"plain": "record", "typo": "invalid"}
    fast = result_of(lab.report("second"), "fast")
    assert (round(fast.gain, 2), fast.acceptance, fast.opponent) == (0.5, 0.5, "record:plain")
    [record] = lab.records()
    assert (record.config, round(record.value, -1)) == ("fast", 1500)
    assert (record.lane_fields.id, record.recipe.env) == (record.lane, {"STAND_IN_TPS": "1500"})
    assert len(lab.json("logs", "second")) == 10
