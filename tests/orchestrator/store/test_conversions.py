"""What releases up to 0.4 held only in plans, names and sentences becomes columns."""

import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import select, text

from agents.system.errors import PaddockError
from orchestrator.scheduler.leadership import Leadership, LeadershipLost
from orchestrator.store.database import Store
from orchestrator.store.tables import AssignmentRow, ConfigRow, EntryRow, RulingRow
from tests.orchestrator.store.old_stores import DUMPS, install_released, released_file
from tests.orchestrator.store.test_pinned_answers import PINNED


def upgraded(tmp_path, dump, script=""):
    """With the changes that the old release might have made to it."""
    with closing(sqlite3.connect(released_file(tmp_path / "changed.db", dump))) as old:
        old.executescript(script)
        (tmp_path / "changed.sql").write_text("\n".join(old.iterdump()))
    install_released(tmp_path, tmp_path / "changed.sql")
    return Store.open()


def test_rows_get_their_roles_points_and_swept_values(any_database, tmp_path):
    with upgraded(tmp_path, PINNED / "store.sql.gz").read() as tx:
        rows = {row.name: row for row in tx.scalars(select(ConfigRow))}
        origins = {row.point: row.origin for row in tx.scalars(select(EntryRow))}
    swept, holder = rows["drafted/spec-draft-n-max=4"], rows["record:fast"]
    assert [row.role for row in (rows["plain"], swept, holder)] == [
        "baseline",
        "challenger",
        "holder",
    ]
    assert (holder.own_name, holder.points, rows["typo"].points) == ("fast", (), ("mixed",))
    assert (swept.origin.family, swept.origin.swept) == ("drafted", {"spec-draft-n-max": "4"})
    assert len(swept.points) == 4
    assert dict(origins["deep/depth=64"]) == {"workload": "deep", "swept": {"depth": "64"}}


def test_losses_and_reruns_by_hand_get_their_kinds(any_database, tmp_path):
    sentences = {
        "Its round began again on another card, since one is away.": "moved",
        "Its round began again on another card, since every trial of it failed on c.": "all_failed",
        "Its card was quarantined. It crashed.": "quarantined",
        "Its host may have stalled.": None,
    }
    script = "UPDATE assignments SET rerun_reason = 'Rerun by hand.' WHERE rowid = 1;" + "".join(
        "INSERT INTO rulings (attempt_id, kind, reason, is_dip, ruled_at) SELECT id, 'lost', "
        f"'{sentence}', 0, '2026-01-01 00:00:00' FROM assignments WHERE rowid = {number};"
        for number, sentence in enumerate(sentences, 1)
    )
    store = upgraded(tmp_path, DUMPS[1], script)
    with store.read() as tx:
        lost = tx.execute(select(RulingRow.reason, RulingRow.loss).where(RulingRow.kind == "lost"))
        assert dict(lost.all()) == sentences
        assert sum(tx.scalars(select(AssignmentRow.by_hand))) == 1
    with pytest.raises(PaddockError, match="append-only"), store.write() as tx:
        tx.execute(text("UPDATE rulings SET loss = NULL"))


def test_an_invalid_attempt_that_the_first_release_left_unruled_is_ruled(any_database, tmp_path):
    script = """
        UPDATE contests SET concluded_at = NULL;
        DROP TRIGGER samples_no_update;
        UPDATE samples SET truncated = 1 WHERE measurement_id = 1;
    """
    with upgraded(tmp_path, DUMPS[0], script).read() as tx:
        [ruling] = tx.scalars(select(RulingRow).where(RulingRow.kind == "invalid"))
    assert ruling.measurement_id == 1 and "truncated" in ruling.reason


def test_a_scheduler_of_the_old_release_can_write_nothing_more(any_database, tmp_path):
    store = upgraded(tmp_path, DUMPS[1], "UPDATE seat SET term = 7;")
    with pytest.raises(LeadershipLost), Leadership(store, 7).write():
        pass
