"""The untimed checks that a config takes once: which result counts, and whom it is held against."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from agents.builds.identity import source_identity
from agents.contract import Answer, FlagValue, Point, Transcript
from agents.engine.flag_names import settings_of
from agents.engine.speculation import speculates
from orchestrator.decide import accuracy, wording
from orchestrator.decide.accuracy import Flips
from orchestrator.decide.divergence import Divergence, divergence
from orchestrator.store.history import History, Run
from orchestrator.store.tables import AttemptRow, ConfigRow


@dataclass(frozen=True)
class Pairing:
    point: str
    config: str
    control: str


class Checks:
    """A config's first result stands, so that no rerun is a second chance.

    A rejected attempt's results count, since guards judge speed alone; a lost one's never do.
    """

    def __init__(self, past: History) -> None:
        self._past = past
        self._plan = past.experiment.plan
        self.canaries: dict[str, Run] = {}
        """By config: the run whose canary counts."""
        self.answers: dict[tuple[str, str], Sequence[Answer]] = {}
        """By config and point, as are the transcripts."""
        self.transcripts: dict[tuple[str, str], Sequence[Transcript]] = {}
        self._out = {config.name for config in past.configs if config.refusal}
        for own in past.by_round:
            for run, row in own.beyond_timing:
                self._take_in(run, row)

    def _take_in(self, run: Run, row: AttemptRow) -> None:
        name = run.config.name
        if row.outcome == "failed":
            self._out.add(name)
            return
        if row.canary:
            self.canaries.setdefault(name, run)
        for point, answers in run.answers.items():
            if row.outcome == "ok" or len(answers) == len(self._plan.point(point).problems):
                self.answers.setdefault((name, point), answers)
        for point, transcripts in run.transcripts.items():
            self.transcripts.setdefault((name, point), transcripts)

    def owes_scores(self, config: str, point: Point) -> bool:
        scored = any(problem.scorer for problem in point.problems)
        return scored and (config, point.name) not in self.answers

    def owes_transcripts(self, config: str, point: Point) -> bool:
        return (config, point.name) not in self.transcripts and any(
            pairing.point == point.name and config in (pairing.config, pairing.control)
            for pairing in self.greedy_pairings
        )

    @cached_property
    def greedy_pairings(self) -> list[Pairing]:
        """Each speculative config with the plain one of its lane that is most like it.

        Transcripts are greedy at any point, so a workload's cheapest point speaks for the rest.
        """
        if self._plan.wide_gap_nats is None:
            return []
        served = [point for point in self._plan.points if not point.llama_bench]
        found: dict[object, Pairing] = {}
        for point in sorted(served, key=lambda p: (p.depth, p.concurrency, p.temperature)):
            workload = self._plan.origin_of(point.name).workload
            entered = [c for c in self._past.configs if point.name in self._past.entries[c.id]]
            plain = [
                c
                for c in entered
                if not speculates(c.config)
                and (c.name not in self._out or (c.name, point.name) in self.transcripts)
            ]
            for config in (c for c in entered if speculates(c.config) and not c.refusal):
                key = config.name, workload, point.thinking
                alike = [c for c in plain if self._share_lane(c, config, point.name)]
                if key not in found and (control := _nearest(config, alike)):
                    found[key] = Pairing(point.name, config.name, control.name)
        return list(found.values())

    def divergences(self, pairing: Pairing) -> list[tuple[Transcript, Divergence]]:
        theirs = self.transcripts.get((pairing.control, pairing.point), ())
        plain = {transcript.prompt_sha256: transcript for transcript in theirs}
        return [
            (ours, divergence(ours, plain[ours.prompt_sha256], self._plan.wide_gap_nats or 0.0))
            for ours in self.transcripts.get((pairing.config, pairing.point), ())
            if ours.prompt_sha256 in plain
        ]

    @cached_property
    def scored_pairings(self) -> list[Pairing]:
        """Each config with its control on the same weights, and then with the lane's holder."""
        return [
            Pairing(point.name, config.name, control.name)
            for point in self._plan.points
            for config in self._past.configs
            if (config.name, point.name) in self.answers
            for control in self._controls(config, point.name)
        ]

    def _controls(self, config: ConfigRow, point: str) -> Iterator[ConfigRow]:
        # Other weights are another model, which may fairly know less.
        alike = [
            other
            for other in self._past.configs
            if (other.name, point) in self.answers
            and other.config.model.sha256 == config.config.model.sha256
        ]
        first = min(alike, key=lambda c: (speculates(c.config), c.name != config.baseline))
        if first is not config:
            in_lane = [c for c in alike if self._share_lane(c, config, point)]
            plain = [c for c in in_lane if not speculates(c.config)]
            first = (speculates(config.config) and _nearest(config, plain)) or first
            yield first
        holding = self._past.holders.get(self._past.entries[config.id][point])
        holders = (c for c in alike if holding and c.fingerprint == holding.config.fingerprint)
        if (holder := next(holders, None)) and holder is not first and holder is not config:
            yield holder

    def flips(self, pairing: Pairing) -> Flips:
        ours, theirs = (self.answers[c, pairing.point] for c in (pairing.config, pairing.control))
        return accuracy.flips(ours, theirs)

    def alarm(self, config: str) -> str | None:
        """Why it may hold no record, in any lane: what is wrong at one point is wrong."""
        return self._wide_gap(config) or self._lost_accuracy(config)

    def _wide_gap(self, config: str) -> str | None:
        for pairing in (p for p in self.greedy_pairings if p.config == config):
            for transcript, found in self.divergences(pairing):
                if found.finding == "wide gap":
                    prompt = transcript.problem_id or transcript.prompt_class
                    return wording.wide_gap(pairing.control, pairing.point, prompt, found)
        return None

    def _lost_accuracy(self, config: str) -> str | None:
        by_control: dict[str, dict[str, Flips]] = {}
        for pairing in (p for p in self.scored_pairings if p.config == config):
            by_control.setdefault(pairing.control, {})[pairing.point] = self.flips(pairing)
        for control, sets in by_control.items():
            together = ("all sets together", accuracy.pooled(list(sets.values())))
            for where, flips in (*sets.items(), together):
                if accuracy.is_significant(flips, len(sets)):
                    return wording.lost_accuracy(control, where, flips)
        return None

    def _share_lane(self, one: ConfigRow, other: ConfigRow, point: str) -> bool:
        return self._past.entries[one.id][point] == self._past.entries[other.id][point]


def nearest_plain(past: History, config: ConfigRow, point: str) -> ConfigRow | None:
    """What a speculative config gains over: the plain one of its lane that is most like it."""
    lane = past.entries[config.id].get(point)
    rivals = [c for c in past.configs if past.entries[c.id].get(point) == lane and not c.refusal]
    return _nearest(config, [rival for rival in rivals if not speculates(rival.config)])


def _nearest(config: ConfigRow, others: Sequence[ConfigRow]) -> ConfigRow | None:
    def recipe(row: ConfigRow) -> tuple[object, set[tuple[str, FlagValue]]]:
        build = row.config.build
        settings = {*settings_of(row.config.flags).items(), *row.config.env.items()}
        return (source_identity(build), build.cmake, build.backend, build.image), settings

    build, settings = recipe(config)

    def distance(other: ConfigRow) -> tuple[bool, int, bool]:
        their_build, their_settings = recipe(other)
        return their_build != build, len(settings ^ their_settings), other.name != config.baseline

    return min(others, key=distance, default=None)
