"""A watch through the store, on a real git repository and synthetic replies. No server runs."""

import json
import shutil
from dataclasses import dataclass, field
from datetime import timedelta

import pytest
from bs4 import BeautifulSoup
from fastapi.testclient import TestClient
from sqlalchemy.exc import IntegrityError

from agents.builds.kept import Kept
from agents.protocol import cache_tags
from agents.system import folders
from agents.system.errors import InputError
from agents.system.progress import Progress
from orchestrator import api
from orchestrator.api.submission import submit_watch
from orchestrator.cluster.watcher import Watcher
from orchestrator.model.watched import source_at
from orchestrator.results.notices import notices_since
from orchestrator.scheduler.leadership import Leadership, LeadershipLost
from orchestrator.scheduler.placement import place
from orchestrator.store import contests, devices, experiments, hosts, leadership, watches
from orchestrator.store.database import Store
from orchestrator.store.tables import now
from orchestrator.store.watch_tables import WatchStepRow
from orchestrator.web.app import site
from tests.agents.builds.tiny_project import commit, git, repository
from tests.orchestrator.results.studies.replay import Replay
from tests.support.synthetic_cards import SyntheticCard

WORKLOAD = "workloads: {mixed: {suite: mixed, tokens: 8, limit: 1}}\n"


@dataclass
class Head:
    """Each turn is a new watcher's, as after a restart. A commit's truth is in `truths`."""

    lab: object
    truths: dict = field(default_factory=dict)

    def __post_init__(self):
        self.repository = repository(self.lab.folder / "llama.cpp")
        self.first = git(self.repository, "rev-parse", "HEAD")
        self.truths[self.first] = {"speed": 100, "output": 0.0, "refusal": None}
        self.store, self.cards = Store.open(), [SyntheticCard("gfx906").device]
        self.leadership, self.heard_at = self.lead(), now()

    def lead(self):
        with self.store.write() as tx:
            row = leadership.get_or_add(tx)
            return Leadership(self.store, leadership.take(tx, row, "a:1:/lock", None, None))

    def spec(self, body="", build="ref: master"):
        builds = f"builds: {{main: {{git: llama.cpp, {build}}}}}\n"
        return self.lab.spec(f"{builds}devices: [gfx906, sm_89, cpu]\n{WORKLOAD}{body}", "nightly")

    def add(self, body="rounds: 3"):
        self.id = submit_watch(self.spec(body), 3600, print, Progress())

    def push(self, count=1, **changes):
        """The first of the new commits."""
        made = []
        for _ in range(count):
            truth = self.truths[git(self.repository, "rev-parse", "HEAD")] | changes
            number = len(self.truths)
            made.append(commit(self.repository, {"n": str(number)}, f"Change {number}"))
            self.truths[made[-1]] = truth
        return made[0]

    def turn(self, *, is_due=True):
        """The experiments that the watch then has queued."""
        with self.store.write() as tx:
            devices.note_seen(tx, self.cards)
            host = hosts.get_or_add(tx, self.cards[0].host)
            host.device_ids, host.seen_at = tuple(card.id for card in self.cards), now()
            for watch in watches.live(tx):
                watch.looked_at -= timedelta(hours=is_due)
        Watcher(self.leadership, self.id).take_turn()
        with self.store.read() as tx:
            return [step.experiment_id for step in watches.open_steps(tx, self.id)]

    def settle(self):
        """The purposes of what it ran."""
        ran = []
        while queued := self.turn():
            ran += [card.running.purpose for card in self.watch.cards if card.running]
            for experiment_id in queued:
                self.run(experiment_id)
        return ran

    def run(self, experiment_id):
        def truth(config):
            misfit = {"refusal": "It does not fit."} if config.flags.get("ctx-size") else {}
            return self.truths[config.build.source.commit] | misfit

        def reply(asked):
            is_spared = asked.card.arch != "gfx906"
            return 100 if is_spared else truth(replay.trials[-1][1].config)["speed"]

        replay = Replay(
            self.lab,
            reply,
            offset=lambda config: truth(config)["output"],
            refusal=lambda config: truth(config)["refusal"],
        )
        with self.store.write() as tx:
            plan = experiments.get(tx, experiment_id).plan
            place(tx, experiment_id, plan, self.cards, [c.id for c in self.cards], may_wait=True)
            experiments.change_state(tx, experiment_id, ["queued"], "running")
            [contest] = contests.of_experiment(tx, experiment_id)
            replay.groups = [[card for card in self.cards if card.id in contest.device_ids]]
            for row in contests.configs_of(tx, contest.id):
                replay.enter(tx, plan, row, contest.device)
        return replay.finish(experiment_id)

    @property
    def watch(self):
        [watch] = api.list_watches()
        return watch

    def notices(self):
        """Since it was last asked."""
        with self.store.read() as tx:
            found, self.heard_at = notices_since(tx, self.heard_at, {"record", "finished"})
        return found

    def regressions(self):
        return [(r.kind, r.commit, r.mended_commit) for r in self.watch.cards[0].regressions]


@pytest.fixture
def head(lab):
    return Head(lab)


def test_a_drop_is_bisected_on_its_own_card_alone_and_its_repair_takes_the_record(head, command):
    head.cards.append(SyntheticCard("sm_89").device)
    head.add()
    assert head.settle() == []
    head.push(2)
    culprit = head.push(2, speed=80)

    assert head.settle() == ["check", "check", "bisection", "bisection", "check"]
    slowed, spared = sorted(head.watch.cards, key=lambda card: not card.regressions)
    assert [(r.commit, r.title, round(r.gain.value, 1)) for r in slowed.regressions] == [
        (culprit, "Change 3", -0.2)
    ]
    assert ([c.verdict for c in spared.checks], spared.anchor) == (["no_change"], head.first)
    assert not api.leaderboard()
    [drop] = head.notices()
    assert drop.title == "Regression" and "(Change 3) makes it slower" in drop.body
    assert f"{culprit[:9]} (Change 3) made mixed slower: −" in command("watch", "list")

    repair = head.push(speed=100)
    assert head.settle() == ["check", "check", "gain", "recovery"]
    assert f"mended by the time of {repair[:9]}" in command("watch", "list")
    assert [record.recipe.build.source.commit for record in api.leaderboard()] == [repair]
    [record] = head.notices()
    assert record.body.startswith(f"The watch nightly measured commit {repair[:9]}.")


def test_a_change_of_output_is_bisected_although_another_config_holds_the_record(head):
    Replay(head.lab, lambda asked: 500).run(
        WORKLOAD + "rounds: 2\nconfigs: {tuned: {flags: {threads: 1}}}"
    )
    head.add("rounds: 3\nconfigs: {one: {flags: {threads: 2}}, two: {flags: {threads: 3}}}")
    culprit = head.push(2, output=0.5)
    head.settle()
    assert head.regressions() == [("output", culprit, None)]
    first = head.lab.report(head.watch.cards[0].checks[0].experiment)
    assert len(first.results) == 4 and len(api.leaderboard()) == 1


def test_a_newest_commit_that_does_not_build_is_told_once_and_is_no_alarm(head, command):
    head.add()
    broken = head.push(refusal="It does not compile.")
    assert head.settle() == ["check", "check"]
    [notice] = head.notices()
    assert f"{broken[:9]} (Change 1) fails on" in notice.body and "regression" in notice.events
    assert f"{broken[:9]} does not run: It does not compile." in command("watch", "list")
    assert (head.regressions(), head.watch.cards[0].anchor) == ([], head.first)
    head.push()
    assert (head.settle(), head.notices()) == (["check"], [])


def test_a_config_that_runs_on_neither_commit_is_no_failure(head):
    head.add("rounds: 3\nconfigs: {a: {flags: {threads: 2}}, b: {flags: {ctx-size: 4096}}}")
    faster = head.push(speed=130)
    assert (head.settle(), head.watch.cards[0].anchor) == (["check", "gain"], faster)


def test_an_anchor_that_fails_twice_gives_way_without_a_notice(head):
    head.add()
    newest = head.push()
    head.truths[head.first]["refusal"] = "The compiler was killed."
    assert head.settle() == ["check", "check"]
    assert (head.watch.cards[0].anchor, head.notices()) == (newest, [])


@pytest.mark.parametrize(
    ("seen", "again", "at_first", "in_the_end"),
    [
        ({"speed": 80}, {}, "looks slower", "slower"),
        ({"speed": 80}, {"speed": 100}, "looks slower", "not confirmed"),
        ({"speed": 130}, {}, "looks faster", "faster"),
        ({"speed": 130}, {"speed": 100}, "looks faster", "not confirmed"),
        ({"output": 0.5}, {}, "looks like other output", "other output"),
        ({"output": 0.5}, {"output": 0.0}, "looks like other output", "not confirmed"),
    ],
)
def test_a_check_is_a_suspicion_until_new_rounds_have_tested_it(
    head, command, seen, again, at_first, in_the_end
):
    def said():
        page = BeautifulSoup(TestClient(site("Lab", None)).get("/watches.html").text, "html.parser")
        [tag] = page.select("table .tag")
        assert f"  {tag.text}  " in command("watch", "list")
        return tag.text

    head.add()
    newest = head.push(**seen)
    head.run(*head.turn())
    head.turn()
    assert said() == at_first
    head.truths[newest] |= again
    head.settle()
    assert said() == in_the_end


def test_a_bisection_of_other_commits_does_not_dismiss_a_check(head):
    head.add()
    head.push(speed=130)
    head.settle()
    git(head.repository, "reset", "--hard", head.first)
    head.push()
    assert head.settle() == ["check", "bisection"]
    assert [check.in_words for check in head.watch.cards[0].checks] == ["faster", "looks slower"]


def test_a_bisection_without_an_answer_is_told(head):
    head.add()
    slow = head.push(speed=80)
    head.run(*head.turn())
    head.truths[slow]["refusal"] = "The compiler was killed."
    assert head.settle() == ["bisection"]
    assert [notice.title for notice in head.notices()] == ["Bisection without an answer"]


def test_a_rewritten_branch_is_bisected_from_where_it_parts_and_raises_only_what_is_new(head):
    head.add()
    old = head.push(speed=70)
    head.settle()
    head.notices()
    git(head.repository, "reset", "--hard", head.first)
    head.push(speed=70)
    new = head.push(speed=65)
    head.settle()
    assert head.regressions() == [("speed", old, None), ("speed", new, None)]
    [notice] = head.notices()
    assert new[:9] in notice.body


def test_a_step_whose_card_has_gone_moves_to_one_like_it(head):
    head.add()
    head.push()
    [stranded] = head.turn()
    head.cards = [SyntheticCard("gfx906", index=1).device]
    assert head.settle() == ["check"]
    assert head.lab.report(stranded).state == "cancelled"
    assert [check.verdict for check in head.watch.cards[0].checks] == ["no_change"]


def test_an_idle_watch_reads_its_history_again_only_when_the_branch_moves(head, monkeypatch):
    head.add()
    head.turn()
    watcher, read, reads = Watcher(head.leadership, head.id), watches.steps_by_card, []
    monkeypatch.setattr(watches, "steps_by_card", lambda *given: reads.append(1) or read(*given))
    for _ in range(3):
        watcher.take_turn()
    assert len(reads) == 1
    head.push()
    with head.store.write() as tx:
        watches.live(tx)[0].looked_at -= timedelta(hours=1)
    watcher.take_turn()
    assert head.watch.cards[0].running


def test_a_branch_that_is_wound_back_blames_no_commit(head):
    head.push(speed=120)
    head.add()
    git(head.repository, "reset", "--hard", head.first)
    assert head.settle() == ["check"]
    assert (head.regressions(), head.watch.cards[0].anchor) == ([], head.first)


def test_a_remote_that_is_gone_is_shown_and_tried_again_when_due(head, command):
    head.add()
    head.push()
    away = shutil.move(head.repository, head.lab.folder / "away")
    assert head.turn() == [] and "failed. Could not fetch" in command("watch", "list")
    shutil.move(away, head.repository)
    assert head.turn(is_due=False) == []
    assert len(head.turn()) == 1 and head.watch.problem is None


def test_it_waits_for_peoples_experiments_and_yields_to_later_ones(head):
    head.add()
    head.push()
    theirs = head.lab.submit("devices: gfx906\npriority: -1000000")
    assert head.turn() == []
    api.cancel(theirs)
    [own] = head.turn()
    assert head.turn() == [own]
    with head.store.read() as tx:
        assert experiments.get(tx, own).plan.priority < experiments.get(tx, theirs).plan.priority


def test_neither_a_replaced_head_nor_a_second_step_for_a_card_gets_into_the_store(
    any_database, head
):
    head.add()
    head.push()
    successor = head.lead()
    with pytest.raises(LeadershipLost):
        head.turn()
    head.leadership = successor
    head.turn()
    with pytest.raises(IntegrityError), head.store.engine.begin() as connection:
        [card] = head.watch.cards
        second = {"card": card.device, "number": 1, "purpose": "restart", "watch_id": head.id}
        connection.execute(
            WatchStepRow.__table__.insert().values(**second, base="", head="", title="")
        )


def test_removing_a_watch_cancels_its_work_and_frees_its_name(any_database, head, command):
    head.add()
    with pytest.raises(InputError, match='already a watch named "nightly"'):
        head.add()
    head.push()
    [queued] = head.turn()
    assert json.loads(command("watch", "remove", "nightly", "--json"))["cancelled"] == [queued]
    assert head.lab.report(queued).state == "cancelled"
    assert not Watcher(head.leadership, head.id).take_turn()
    assert "No head is up" in command("watch", "add", head.spec(), "--every", "6h")


def test_the_anchor_outlasts_gc_and_travels_in_a_backup_without_the_secrets(
    any_database, head, command, tmp_path
):
    head.add("rounds: 3\nconfigs: {a: {env: {MY_API_KEY: open-sesame-123}}}")
    with head.store.read() as tx:
        anchor = source_at(watches.live(tx)[0].plan, head.first)
    reasons = api.needs(now()).reasons
    assert reasons[cache_tags.of_any_build(anchor)] == "the watch nightly needs it"

    head.push()
    head.turn()
    before = head.watch
    (tmp_path / "restored").mkdir()
    command("db", "backup", backup := tmp_path / "restored" / "paddock.db")
    assert b"open-sesame" not in backup.read_bytes()
    with pytest.MonkeyPatch.context() as restored:
        restored.setenv("PADDOCK_HOME", str(backup.parent))
        restored.delenv("PADDOCK_DB", raising=False)
        assert head.watch == before and Kept("commit", head.first).is_here
        assert folders.kept().is_relative_to(backup.parent)


@pytest.mark.parametrize(
    ("body", "build", "message"),
    [
        ("", "ref: v1", 'has no branch "v1"'),
        ("", "pr: 1", "a watch follows a branch"),
        ("", "for: {cpu: {ref: v1}}", "one branch on every card"),
        ("search: auto", "ref: master", "no effect in a watch"),
        ("rounds: 1", "ref: master", "must be at least 3"),
    ],
)
def test_a_spec_that_could_never_alarm_is_refused_at_its_line(lab, body, build, message):
    head = Head(lab)
    git(head.repository, "tag", "v1")
    with pytest.raises(InputError, match=rf"nightly.yaml:\d+.*{message}"):
        submit_watch(head.spec(body, build), 3600, print, Progress())
