"""A watch's experiments are not what a command means by "the latest". All is synthetic."""

from orchestrator import api
from tests.orchestrator.cluster.test_watcher import Head


def test_show_passes_over_what_a_watch_has_queued_since(lab):
    head = Head(lab)
    head.add()
    mine = lab.submit("name: mine")
    api.cancel(mine)
    head.push()
    assert head.turn()

    assert api.get_experiment(None).id == mine
    assert {row.priority for row in api.current_status().experiments} == {0}
