"""Whole experiments through the store and the ladder, on synthetic replies that a test dictates.

No process runs, so a lab report's figures can be fed in and its conclusions asked back.
"""

import math
import random
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import chain
from pathlib import Path

from agents.protocol.attempt import (
    Agreement,
    Answer,
    Attempt,
    CanaryAnswer,
    Measurement,
    Reference,
    ReferenceReply,
    Setting,
    Transcript,
)
from agents.protocol.builds import source_identity
from agents.protocol.devices import Telemetry
from agents.protocol.flags import settings_of
from agents.protocol.speculation import speculates
from agents.system.frozen import content_hash
from agents.workloads.requests import requests_for, requests_to_score, requests_to_transcribe
from orchestrator.decide.evidence import Situation
from orchestrator.decide.ladder import advance
from orchestrator.decide.steps import Propose
from orchestrator.decide.strategies import grid, new_proposals
from orchestrator.evidence.contest import evidence_of, situation_of
from orchestrator.model.lanes import fingerprint_of, lane_of
from orchestrator.render.blocks import Breakdown, Sentences
from orchestrator.render.charts.kinds import Chart
from orchestrator.render.studies.outline import sections_of
from orchestrator.render.tables import Table
from orchestrator.scheduler.holders import bring_in_holders
from orchestrator.scheduler.steps import carry_out
from orchestrator.scheduler.trials import trials_of
from orchestrator.store import attempts, contests, devices, experiments, history
from orchestrator.store.database import Store
from tests.support.samples import prepared, sample
from tests.support.synthetic_cards import SyntheticCard

START = datetime(2026, 1, 1, tzinfo=UTC)


@dataclass
class Reply:
    tps: float
    prefill_tps: float = 1000.0
    acceptance: float = 0.6
    looped: bool = False
    copied: float = 0.05


@dataclass
class Asked:
    config: str
    point: object
    prompt: object
    round: int
    card: object
    is_rerun: bool


@dataclass
class Replay:
    """`reply(asked)` gives a speed or a Reply. The rest say how the untimed checks come out."""

    lab: object
    reply: object
    noise: float = 0.002
    cards: tuple = (("gfx906", 1),)
    wrong: object = lambda config, point: ()
    """The ids of the problems that it gets wrong."""
    splits: object = lambda config, prompt: None
    """The token at which it takes the runner-up."""
    gap_nats: float = 0.02
    offset: object = lambda config: 0.0
    """The KL between two configs is the difference of theirs."""
    refusal: object = lambda config: None
    floor: float = 0.001
    shape: str | None = None
    """Set if all models are quantisations of one."""
    energy_j: float | None = None
    trials: list = field(default_factory=list)

    def __post_init__(self):
        self.random = random.Random(0)
        self.clock = START
        self.groups = [
            [SyntheticCard(arch, index=index).device for index in range(count)]
            for arch, count in self.cards
        ]

    def run(self, spec):
        return self.finish(self.start(spec))

    def start(self, spec):
        experiment_id = self.lab.submit(spec)
        with Store.open().write() as tx:
            experiments.change_state(tx, experiment_id, ["queued"], "running")
            plan = experiments.get(tx, experiment_id).plan
            for group in self.groups:
                devices.note_seen(tx, group)
                contest = contests.add(tx, experiment_id, group)
                proposed = grid.propose(Situation(plan, group[0]))
                for row in contests.add_configs(tx, contest.id, proposed):
                    self.enter(tx, plan, row, group[0])
        return experiment_id

    def enter(self, tx, plan, row, card):
        row.refusal = self.refusal(row.config)
        if not row.refusal:
            _prepare(row, self.shape)
            for point in map(plan.point, row.points):
                lane = lane_of(row.config, row.prepared, point, card, 1)
                contests.enter(tx, row.id, point.name, plan.origins[point.name], lane)

    def finish(self, experiment_id):
        with Store.open().write() as tx:
            own = contests.of_experiment(tx, experiment_id)
            for contest, group in zip(own, self.groups, strict=True):
                while not contest.concluded_at:
                    self.step(tx, history.load(tx, contest.id), group)
            experiments.change_state(tx, experiment_id, ["running"], "done")
        return self.lab.report(experiment_id)

    def step(self, tx, past, group):
        """Rounds take turns on the cards."""
        if past.pending:
            runs = [run for run in past.pending if run.round is past.pending[0].round]
            card = next(card for card in group if card.id == runs[0].round.device_ids[0])
            for run, trial in zip(runs, trials_of(tx, past, runs), strict=True):
                attempts.add(tx, self.attempt(run, trial, card))
        elif not bring_in_holders(tx, past):
            for row in past.configs:
                _prepare(row, self.shape)
            evidence, plan = evidence_of(past), past.experiment.plan
            situation = situation_of(past, evidence)
            step = advance(evidence, plan.policy, lambda: new_proposals(situation))
            carry_out(tx, past, step, [group[len(past.rounds) % len(group)].id])
            if isinstance(step, Propose):
                for row in contests.configs_of(tx, past.contest.id)[len(past.configs) :]:
                    self.enter(tx, plan, row, group[0])
        tx.flush()

    def attempt(self, run, trial, card):
        name, number = run.config.name, trial.round_number
        self.trials.append((name, trial))
        self.clock += timedelta(minutes=1)
        launch = math.exp(self.random.gauss(0, self.noise))
        measurements = []
        for at, point in enumerate(trial.points):
            samples = []
            for position, request in enumerate(_requests(point, number)):
                prompt = request and request.prompt
                asked = Asked(name, point, prompt, number, card, bool(run.assignment.rerun_of))
                reply = self.reply(asked)
                reply = reply if isinstance(reply, Reply) else Reply(reply)
                timed = _sample(trial.config, point, request, position, reply, launch)
                samples.append(timed.model_copy(update={"server_start": at}))
            measurements.append(Measurement(point=point.name, samples=tuple(samples)))
        points = {point.name: point for point in trial.points}
        return Attempt(
            id=trial.attempt_id,
            outcome="ok",
            started_at=self.clock,
            duration_s=30,
            setting=Setting(devices=(card,)),
            telemetry=Telemetry(energy_j=self.energy_j),
            canary=(CanaryAnswer(task="t", passed=True, reply=""),) * 8 * trial.canary_repeats,
            measurements=tuple(measurements),
            outputs=tuple(self._output(name, trial.config, task) for task in trial.output_tasks),
            answers=tuple(a for p in trial.score_at for a in self._answers(name, points[p])),
            transcripts=tuple(
                self._transcript(name, trial.config, request)
                for point in trial.transcribe_at
                for request in requests_to_transcribe(points[point])
            ),
        )

    def _output(self, name, config, task):
        """A reference's one token is its offset, in millionths."""
        if task.reference is None:
            tokens = (round(self.offset(config) * 1e6),)
            reply = ReferenceReply(prompt_ids=(), token_ids=tokens, stretches=())
            return Reference(
                replies=(reply,), floor=Agreement(divergences=[self.floor], gaps=[None])
            )
        kl = abs(self.offset(config) - task.reference.replies[0].token_ids[0] / 1e6)
        prompts = [request.prompt for request in requests_for(task.point, 0)]
        splits = speculates(config) and any(self.splits(name, p) is not None for p in prompts)
        return Agreement(divergences=[kl] * 4, gaps=[self.gap_nats if splits else None, None])

    def _answers(self, config, point):
        for request in requests_to_score(point):
            yield Answer(
                **_identity(request),
                point=point.name,
                correct=request.prompt.problem_id not in self.wrong(config, point),
                output_tokens=100,
                finished=True,
            )

    def _transcript(self, name, config, request):
        """A token is a character."""
        split = self.splits(name, request.prompt)
        tokens = [2 if at == split else 1 for at in range(400)]
        rivals = ((2, self.gap_nats), (3, self.gap_nats + 4))
        return Transcript(
            **_identity(request),
            point=request.point.name,
            text="".join(map(str, tokens)),
            token_ids=tokens,
            rivals=() if speculates(config) else (rivals,) * len(tokens),
        )


def _prepare(row, shape):
    """A model's file name stands for its weights, and ends in its quantisation."""
    if row.prepared or row.refusal:
        return
    label = Path(row.config.model.path).stem
    parts = prepared(content_hash(label))
    bits = int(next(filter(str.isdigit, label.split("-")[-1] + "8")))
    facts = {"quantisation": label.split("-")[-1], "shape": shape, "size_bytes": bits << 30}
    model = parts.model.model_copy(update={"label": label, **facts})
    row.prepared = parts.model_copy(update={"model": model})
    exact = row.config.model.model_copy(update={"sha256": model.sha256})
    row.config = row.config.model_copy(update={"model": exact})
    row.fingerprint = fingerprint_of(row.config, row.prepared, source_identity(row.config.build))


def _requests(point, number):
    return [None] * 2 if point.llama_bench else requests_for(point, number)


def _identity(request):
    return {
        "prompt_class": request.prompt.kind,
        "prompt_sha256": request.prompt_sha256,
        "problem_id": request.prompt.problem_id,
    }


def _sample(config, point, request, position, reply, launch):
    prompt_tokens = point.prompt_tokens or (0 if point.llama_bench else 20)
    prompt_ms = 1000 * prompt_tokens / reply.prefill_tps / launch
    tokens = 0 if point.llama_bench and point.prompt_tokens else point.tokens
    decode_ms = 1000 * (tokens - (not point.llama_bench)) / reply.tps / launch
    fields = _identity(request) | {"seed": request.seed} if request else {"tool": "llama-bench"}
    if speculates(config):
        n_max = int(settings_of(config.flags).get("spec-draft-n-max", 3))
        steps = round((tokens - 1) / (1 + n_max * reply.acceptance))
        drafts = {"drafted_tokens": steps * n_max, "accepted_tokens": tokens - 1 - steps}
        fields |= drafts | {"verify_steps": steps}
    wave = position // point.concurrency
    return sample(
        **fields,
        started_s=100.0 * wave,
        wave=wave if point.concurrency > 1 else None,
        prompt_tokens=prompt_tokens,
        cached_tokens=point.depth,
        prompt_ms=prompt_ms,
        output_tokens=tokens,
        decode_ms=decode_ms,
        ttft_ms=prompt_ms,
        last_token_ms=prompt_ms + decode_ms,
        wall_ms=prompt_ms + decode_ms,
        looped=reply.looped,
        copied_share=reply.copied if request else None,
    )


def titles(report):
    return [section.title for section in sections_of(report)]


def parts(report, title, kind):
    own = [section for section in sections_of(report) if section.title.startswith(title)]
    blocks = [block for section in own for block in section.blocks]
    unfolded = chain(*(b.tables if isinstance(b, Breakdown) else [b] for b in blocks))
    return [part for part in unfolded if isinstance(part, kind)]


def tables(report, title):
    """Each as its rows' texts, by their first cell."""
    return [
        {row[0].text: [cell.text.strip() for cell in row[1:]] for row in table.rows}
        for table in parts(report, title, Table)
    ]


def said(report, title):
    return " ".join(item for part in parts(report, title, Sentences) for item in part.items)


def charts(report, title):
    return {chart.title: chart for chart in parts(report, title, Chart)}
