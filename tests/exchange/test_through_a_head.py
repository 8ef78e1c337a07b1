"""What import and export ask of the store survives the way to a cluster's head and back."""

from orchestrator import questions
from orchestrator.store.database import Store
from tests.exchange.result_files import import_text, jsonl, listed, paddock, record


class HeadInThisProcess:
    def call(self, path, sent):
        return questions.answer_for_client(Store.open(), *path.split("/")[2:], sent)


def test_a_client_of_a_head_gets_what_the_head_itself_would(lab, monkeypatch):
    lab.run("rounds: 2")
    exports = [("command", "mixed"), ("spec", "mixed"), ("samples",)]
    here = [paddock("export", *words).stdout for words in exports]
    monkeypatch.setattr(questions, "current_head", HeadInThisProcess)
    assert [paddock("export", *words).stdout for words in exports] == here
    assert import_text(lab.folder, jsonl(record((66.3, 66.7, 66.7, 41.5)))) == (1, 0)
    [dip] = listed("--dips")
    assert "llama_bench" in paddock("export", "spec", dip["id"]).stdout
