"""Whether a config's output is within rounding of its lane's reference."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from statistics import fmean

from agents.protocol.attempt import Agreement
from agents.protocol.speculation import speculates
from orchestrator.decide.checks.looping import first_lone_loop
from orchestrator.decide.checks.replies import Done, Replies
from orchestrator.decide.evidence import Anchor, Task, TaskKind
from orchestrator.decide.ledger import MOST_RERUNS
from orchestrator.decide.steps import Output, Quality

# Other flags, threads and builds come to a quarter of this on a small dense model; the mildest
# requantisation that is commonly served, to twice as much.
LEAST_LIMIT = 0.01
# Rounding differs by model and card, and is greater where it can flip the choice of experts.
FLOORS = 4
# A reference that is further from itself is broken, and must not let everything pass.
MOST_FLOOR = 0.05
# For a spec with `determinism: off`, which does not turn this check off.
WIDE_GAP_NATS = 0.5
# Of the positions. In hundreds of them, rounding too will now and then cross a wide gap.
WIDE_GAPS_ALLOWED = 0.01
# On the same weights, a 4-bit KV cache still takes the reference's token 9 times in 10.
LEAST_SAME_AT_ANY_PRICE = 0.25
# As for a trial that a guard rejects.
MOST_TRIES = 1 + MOST_RERUNS


@dataclass(frozen=True)
class Finding:
    quality: Quality | None
    """None if the check could not be made."""
    alarm: str | None


class OutputCheck:
    def __init__(self, replies: Replies) -> None:
        self._replies = replies
        self._wide_gap_nats = replies.wide_gap_nats or WIDE_GAP_NATS
        self._ended: dict[Task, Done] = {}
        self._given_up: dict[Task, Done] = {}
        """For no fault of their configs, as on a card that others keep taking."""
        tries: dict[Task, int] = {}
        for done in replies.done:
            tries[done.task] = tries.get(done.task, 0) + 1
            if done.agreement or done.final:
                self._ended.setdefault(done.task, done)
            elif tries[done.task] >= MOST_TRIES:
                self._given_up[done.task] = done

    def alarm(self, config: str) -> str | None:
        own = (task for task in self._ended if task.config == config and task.anchor)
        return next(filter(None, (self._finding(task).alarm for task in own)), None)

    def owed(self, kind: TaskKind, config: str, lane: str, against: str, by: str) -> Task | None:
        """The next task towards holding a config, in its lane, against a lane's reference.

        `by` is that lane's incumbent. None: it is done, or there is no reference to be had.
        """
        if anchor := self.anchor(against, by):
            is_reference = self.made_by(anchor) == config and not self._speculates(config)
            task = Task(kind, config, lane, anchor)
            return None if is_reference else self._if_open(task)
        untried = (Task("reference", name, against) for name in self._trusted(against, by))
        return next((self._if_open(task) for task in untried if task not in self._ended), None)

    def held_against(self, config: str, lane: str, by: str) -> Task | Finding | None:
        """What holding it against that config's output found, or else the next task towards that.

        None: there is nothing to be had.
        """
        task = Task("reference", by, lane)
        if (done := self._ended.get(task)) and done.agreement:
            task = Task("check", config, lane, self._as_anchor(done, done.agreement))
            if task in self._ended:
                return self._finding(task)
        return self._if_open(task)

    def owed_for_a_loop(self, config: str, lane: str, opponent: str) -> Task | None:
        """Where it loops and its opponent does not, rounding must explain its output there too."""
        if (prompt := first_lone_loop(self._replies, config, opponent, lane)) is None:
            return None
        task = Task("reference", opponent, lane, prompt=prompt)
        if (done := self._ended.get(task)) and done.agreement:
            task = Task("check", config, lane, self._as_anchor(done, done.agreement), prompt)
        return self._if_open(task)

    def owed_by_holder(self, lane: str, holder: str) -> Task | None:
        """Before it takes an empty lane, or defends a record that is unchecked or rechecked."""
        held = self._replies.holders.get(lane)
        if held and held.output:
            anchor = held.output.anchor if held.is_rechecked else None
            return self._if_open(Task("check", holder, lane, anchor)) if anchor else None
        is_first = self._trusted(lane, holder) == [holder] and not self.anchor(lane, holder)
        if is_first and not self._speculates(holder):
            return None
        return self.owed("check", holder, lane, lane, holder)

    def anchor(self, lane: str, incumbent: str) -> Anchor | None:
        """It passes from record to record, so that many small steps can't drift past the limit."""
        held = self._replies.holders.get(lane)
        if held and held.output and held.output.anchor:
            return held.output.anchor
        trusted = self._trusted(lane, incumbent)
        for task, done in self._references(lane):
            # In an empty lane the first one stays, whatever becomes of the config that gave it.
            if done.agreement and (not held or task.config in trusted):
                return self._as_anchor(done, done.agreement)
        return None

    def made_by(self, anchor: Anchor) -> str | None:
        """The config of this contest that gave it."""
        return next((t.config for t, done in self._ended.items() if done.id == anchor.id), None)

    def obstacle(self, lane: str, incumbent: str) -> str | None:
        """Why nothing more can be checked in this lane."""
        for task, done in self._given_up.items():
            if task.lane == lane and task.kind != "price":
                return f"{task.config} was rejected {MOST_TRIES} times: {done.failure}"
        failures = {task.config: done.failure for task, done in self._references(lane)}
        if not failures or self.anchor(lane, incumbent):
            return None
        trusted = self._trusted(lane, incumbent)
        if any(name not in failures for name in trusted):
            return None
        return f"{trusted[-1]} gave no reference output: {failures[trusted[-1]]}"

    def finding(self, kind: TaskKind, config: str, lane: str) -> Finding | None:
        """The latest, on the lane's usual prompts."""
        wanted = kind, config, lane, None
        own = [t for t in self._ended if (t.kind, t.config, t.lane, t.prompt) == wanted]
        return self._finding(own[-1]) if own else None

    def price_against(self, config: str, lane: str, anchor: Anchor | None) -> Finding | None:
        task = Task("price", config, lane, anchor)
        return self._finding(task) if task in self._ended else None

    def quality(self, config: str, lane: str) -> Quality | None:
        """Its price if it has one, or else what its own lane's check found."""
        if found := self.finding("price", config, lane) or self.finding("check", config, lane):
            return found.quality
        for task, done in self._references(lane):
            if task.config == config and done.agreement and not self._speculates(config):
                own = self._as_anchor(done, done.agreement)
                # It is the reference, so it agrees with it by definition.
                return Quality(0.0, 1.0, own.floor, own.name, positions=0)
        held = self._replies.holders.get(lane)
        return held.output.quality if held and held.config == config and held.output else None

    def output_of(self, config: str, lane: str, incumbent: str) -> Output | None:
        """What its record should say. None: that it is unchecked."""
        held, anchor = self._replies.holders.get(lane), self.anchor(lane, incumbent)
        defends = held if held and held.config == config else None
        if defends and defends.output:
            return replace(defends.output, anchor=anchor)
        if found := self.finding("check", config, lane):
            return None if found.alarm else Output("passed", found.quality, anchor)
        is_reference = self.made_by(anchor) == config if anchor else config == incumbent
        if self._speculates(config) or (defends and defends.origin not in (None, config)):
            return None
        price = self.finding("price", config, lane)
        return Output("first", price.quality if price else None, anchor) if is_reference else None

    def _if_open(self, task: Task) -> Task | None:
        return None if task in self._ended or task in self._given_up else task

    def _trusted(self, lane: str, incumbent: str) -> list[str]:
        """Who may give the lane's reference, without speculation, in order of trust."""
        held = self._replies.holders.get(lane)
        origin = held and held.origin
        runs = origin and origin != incumbent and not self._replies.entrants[origin].refused
        return [origin, incumbent] if origin and runs else [incumbent]

    def _references(self, lane: str) -> Iterator[tuple[Task, Done]]:
        wanted = "reference", lane, None
        return ((t, d) for t, d in self._ended.items() if (t.kind, t.lane, t.prompt) == wanted)

    def _speculates(self, config: str) -> bool:
        return speculates(self._replies.entrants[config].config)

    def _as_anchor(self, done: Done, floor: Agreement) -> Anchor:
        name = done.task.config
        shown = self._replies.entrants[name].own_name
        kl = fmean(floor.divergences or [0.0])
        return Anchor(
            id=done.id,
            name=f"{shown} without speculation" if self._speculates(name) else shown,
            floor=kl,
            wide_gaps=len(self._wide(floor, kl)) / max(len(floor.gaps), 1),
            positions=len(floor.divergences),
            weights_sha256=self._replies.entrants[name].config.model.sha256,
        )

    def _wide(self, agreement: Agreement, floor: float) -> list[float]:
        """Rounding moves a gap in proportion to the root of its divergence."""
        wide = self._wide_gap_nats * math.sqrt(limit_of(floor) / LEAST_LIMIT)
        return [gap for gap in agreement.gaps if gap is not None and gap > wide]

    def _finding(self, task: Task) -> Finding:
        done, anchor = self._ended[task], task.anchor
        lanes = self._replies.entrants[task.config].lanes
        point = next(point for point, lane in lanes.items() if lane == task.lane)
        if task.prompt:
            point += f" (on a prompt of round {task.prompt[0] + 1} where it alone loops)"
        found = done.agreement
        assert anchor  # Only the making of a reference has none.
        # The floor is taken at a quarter of the positions, so this is half of them.
        if not found or not found.gaps or len(found.divergences) < max(2 * anchor.positions, 1):
            why = (done.failure or "The server gave too few probabilities (n_probs)").rstrip(".")
            alarm = f"could not have its output checked at {point}: {why}"
            return Finding(None, None if task.kind == "price" else alarm)
        quality = Quality(
            kl=fmean(found.divergences),
            same_top_token=found.gaps.count(None) / len(found.gaps),
            floor=anchor.floor,
            reference=anchor.name,
            positions=len(found.divergences),
        )
        limit, wide = limit_of(anchor.floor), self._wide(found, anchor.floor)
        how = None
        if task.kind == "price":
            is_alike = (
                self._replies.entrants[task.config].config.model.sha256 == anchor.weights_sha256
            )
            if is_alike and quality.same_top_token < LEAST_SAME_AT_ANY_PRICE:
                how = f" at {1 - quality.same_top_token:.0%} of the positions, on the same weights"
        elif quality.kl > limit:
            how = f" by a KL of {quality.kl:.3g}, over the limit of {limit:.2g}"
        elif len(wide) / len(found.gaps) > max(WIDE_GAPS_ALLOWED, FLOORS * anchor.wide_gaps):
            how = (
                f": at {len(wide)} of {len(found.gaps)} positions it takes a token at least "
                f"{min(wide):.2f} nats less likely"
            )
        return Finding(quality, how and f"differs from the output of {anchor.name} at {point}{how}")


def limit_of(floor: float) -> float:
    """The most KL that counts as rounding."""
    return max(LEAST_LIMIT, FLOORS * min(floor, MOST_FLOOR))
