"""A contest's untimed replies, as the checks in `decide` take them."""

from collections.abc import Iterator, Mapping, Sequence

from agents.protocol.attempt import Answer, CanaryAnswer, Transcript
from agents.protocol.builds import source_identity
from orchestrator.decide.checks.replies import Done, Entrant, Holder, Replies
from orchestrator.decide.evidence import Lane
from orchestrator.decide.loops import Loops
from orchestrator.evidence.rounds import digest_of
from orchestrator.store.history import History
from orchestrator.store.runs import Run
from orchestrator.store.tables import AttemptRow, ConfigRow


def replies_of(past: History, lanes: Sequence[Lane], loops: Mapping[str, Loops]) -> Replies:
    """A rejected attempt's results count, since guards judge speed alone; a lost one's never do."""
    plan = past.experiment.plan
    canaries: dict[str, Sequence[CanaryAnswer]] = {}
    answers: dict[tuple[str, str], Sequence[Answer]] = {}
    transcripts: dict[tuple[str, str], Sequence[Transcript]] = {}
    done: list[Done] = []
    failed = set()
    for run, row in (each for own in past.by_round for each in own.beyond_timing):
        name = run.config.name
        if run.round.phase == "check":
            done += _done(run, row)
        elif row.outcome == "failed":
            failed |= set() if run.round.phase == "fill" else {name}
        else:
            if row.canary:
                canaries.setdefault(name, row.canary)
            for point, given in run.answers.items():
                if row.outcome == "ok" or len(given) == len(plan.point(point).problems):
                    answers.setdefault((name, point), given)
            for point, written in run.transcripts.items():
                transcripts.setdefault((name, point), written)
    digests = [digest_of(own) for own in past.by_round]
    return Replies(
        entrants={
            row.name: _entrant(past, row, row.name in failed)
            for row in past.configs
            if row.role != "probe"
        },
        points=plan.points,
        workloads={point.name: plan.origins[point.name].workload for point in plan.points},
        lanes={lane.id: lane for lane in lanes},
        lane_fields=past.lanes,
        holders={lane.id: _holder(past, lane) for lane in lanes if lane.held},
        wide_gap_nats=plan.wide_gap_nats,
        compares_builds=plan.comparison is not None,
        holds_heads_to_bases=plan.holds_heads_to_bases,
        canaries=canaries,
        answers=answers,
        transcripts=transcripts,
        done=done,
        loops={
            point: [digest.loops_at(point) for digest in digests if point in digest.asked]
            for point, found in loops.items()
            if found.any
        },
    )


def _entrant(past: History, row: ConfigRow, failed: bool) -> Entrant:
    build = row.config.build
    return Entrant(
        name=row.name,
        own_name=row.own_name,
        config=row.config,
        build=(source_identity(build), build.cmake, build.backend, build.image),
        model=row.prepared.model if row.prepared else None,
        baseline=row.baseline,
        is_brought_in=row.is_brought_in,
        lanes=past.entries[row.id],
        refused=row.refusal is not None,
        failed=failed,
    )


def _holder(past: History, lane: Lane) -> Holder:
    origin = past.origins.get(lane.id)
    rows = [past.config(lane.incumbent), *past.configs]
    names = (row.name for row in rows if origin and row.fingerprint == origin.fingerprint)
    output = past.holders[lane.id].record.output
    return Holder(lane.incumbent, output, next(names, None), past.experiment.plan.is_recheck)


def _done(run: Run, row: AttemptRow) -> Iterator[Done]:
    final = row.outcome == "failed" or row.cause == "misplaced"
    for position, task in enumerate(run.tasks):
        yield Done(task, f"{run.id}/{position}", run.outputs.get(position), row.reason, final)
