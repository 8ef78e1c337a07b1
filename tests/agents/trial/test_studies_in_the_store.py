"""With the stand-in server: what an agent answers comes back from the store as it was."""

import pytest
from sqlalchemy import text

from agents.trial import rounds
from orchestrator.store import attempts, history
from orchestrator.store.database import Store
from orchestrator.store.troubles import Conflict

SPEC = """
configs: {plain: {env: {STAND_IN_LOOPS: "1 + 2", STAND_IN_ANSWERS: '{"1 + 1": "2"}'}}}
rounds: 1
workloads:
  sums: {dataset: sums.jsonl, tokens: 80}
  pair: {suite: mixed, limit: 2, tokens: 8, concurrency: 2}
  bench: {llama_bench: {tg: 8}}
"""


def test_answers_transcripts_and_marks_are_stored_whole_and_for_good(
    lab, any_database, monkeypatch
):
    (lab.folder / "sums.jsonl").write_text(
        '{"question": "1 + 1?", "answer": "#### 2"}\n{"question": "1 + 2?", "answer": "#### 3"}\n'
    )
    sent, run_trial = [], rounds.run_trial

    def overheard(trial, *rest):
        sent.append(run_trial(trial.model_copy(update={"transcribe_at": ("sums",)}), *rest))
        return sent[-1]

    monkeypatch.setattr(rounds, "run_trial", overheard)
    lab.run(SPEC)

    first = sent[0]
    assert [(a.correct, a.looped) for a in first.answers] == [(True, False), (False, True)]
    with Store.open().read() as tx:
        assert attempts.measurements_in_full(tx, first.id) == list(first.measurements)
        assert attempts.answers_in_full(tx, first.id) == list(first.answers)
        run = history.load(tx, 1).run(first.id)
    assert run.transcripts == {"sums": list(first.transcripts)}
    assert run.answers == {"sums": [a.model_copy(update={"text": ""}) for a in first.answers]}
    for table in ("answers", "transcripts"):
        with pytest.raises(Conflict, match="append-only"), Store.open().write() as tx:
            tx.execute(text(f"DELETE FROM {table}"))
