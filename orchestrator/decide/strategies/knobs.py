"""What `search: {over: auto}` tries. To add a knob, add a row to KNOBS.

A knob is offered only where the build's help has its flag, and its row gives it values.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from agents.protocol.config import Config, Point, SearchFacts
from agents.protocol.devices import Device
from agents.protocol.flags import settings_of
from agents.protocol.sizes import batch_sizes, whole_number
from agents.protocol.speculation import speculates


@dataclass(frozen=True)
class Case:
    """What there is to go by."""

    start: Config
    goal: Point
    device: Device
    facts: SearchFacts
    may_speculate: bool = False
    """One of the user's own knobs turns speculation on."""
    trades_quality: bool = False

    def given(self, setting: str) -> str:
        return str(settings_of(self.start.flags).get(setting, ""))

    def offers(self, setting: str, value: str) -> bool:
        return value in self.facts.hints.get(setting, "")

    @property
    def spills(self) -> bool:
        return self.facts.cards > 0 and self.facts.uses_the_host

    @property
    def has_mtp(self) -> bool:
        return self.facts.has_mtp_head and self.offers("spec-type", "draft-mtp")

    @property
    def drafts(self) -> bool:
        return self.has_mtp or self.may_speculate or speculates(self.start)


Value = str | int | float | None
"""None removes the flag."""


@dataclass(frozen=True)
class Row:
    key: str
    """As in a sweep. Flags that change together are joined with +."""
    values: Callable[[Case], Sequence[Value]]
    """None at all where the knob does not apply."""
    default: Callable[[Case], Value] = lambda case: None
    """What llama.cpp does without the flag, if that is among the values."""
    in_effect: Callable[[Case], Value] = lambda case: None
    """What llama.cpp makes of the start, where that is not always what the flag says."""
    ordered: bool = True
    """Neighbouring values are likely to be alike."""
    major: bool = True
    """It often changes the speed by tens of percent."""
    hungrier: int = 0
    """+1 if later values take more memory, -1 if less."""
    replaces: tuple[str, ...] = ()
    """Flags of the start's that would contradict it."""
    needs: Literal["speculation", "several cards"] | None = None
    """Without which it does nothing."""
    follows: str | None = None
    """The knob whose value it has when it is unset."""


_PLACEMENT = ("n-gpu-layers", "n-cpu-moe", "cpu-moe", "n-cpu-ffn", "override-tensor", "fit")


def _when(applies: object, *values: Value) -> Sequence[Value]:
    return values if applies else ()


def _ubatches(case: Case) -> Sequence[Value]:
    """Up to the first that holds the whole of what is computed at once."""
    texts = [*case.goal.prompts, *(problem.prompt for problem in case.goal.problems)]
    tokens = case.goal.prompt_tokens or max(map(len, texts), default=0) // 4
    sizes = [
        n for n in (256, 512, 1024, 2048, 4096, 8192) if n < 2 * tokens * case.goal.concurrency
    ]
    return sizes if len(sizes) > 1 else ()


def _threads(case: Case) -> Sequence[Value]:
    cores, threads = case.facts.cores, case.facts.threads
    counts = {max(cores // 2, 1), max(3 * cores // 4, 1), cores, threads}
    return _when(case.facts.uses_the_host, *sorted(counts))


def _threads_in_effect(case: Case) -> Value:
    """llama.cpp's default is a thread for each core, and for 0 or less it counts SMT too."""
    facts = case.facts
    cores = facts.host_cores or facts.cores
    if not case.given("threads"):
        return facts.performance_cores or cores
    return whole_number(case.start.flags, "threads") or cores * facts.threads // facts.cores


def _slots(case: Case) -> Sequence[Value]:
    """Batches have kernels of their own at some widths, so fewer slots than clients can win."""
    clients = case.goal.concurrency
    return _when(clients > 1, *sorted({-(-clients // 2), clients - 1, clients, clients + 1}))


KNOBS = (
    Row(
        "n-cpu-moe",
        lambda c: _when(c.spills and c.facts.has_experts, "edge", "edge+1", "edge+2", "edge+4"),
        hungrier=-1,
        replaces=_PLACEMENT,
    ),
    Row(
        "n-gpu-layers",
        lambda c: _when(c.spills and not c.facts.has_experts, "edge", "edge-1", "edge-2"),
        hungrier=-1,
        replaces=_PLACEMENT,
    ),
    Row("ubatch-size", _ubatches, in_effect=lambda c: min(batch_sizes(c.start.flags)), hungrier=1),
    Row("draft", lambda c: _when(c.start.draft, None), ordered=False),
    Row("spec-type", lambda c: _when(c.has_mtp, None, "draft-mtp"), ordered=False),
    Row(
        "spec-draft-n-max",
        lambda c: _when(c.drafts, *range(1, 9)),
        lambda c: 3,
        hungrier=1,
        needs="speculation",
    ),
    Row(
        "spec-draft-p-min",
        lambda c: _when(c.drafts, 0, 0.5, 0.75),
        lambda c: 0,
        needs="speculation",
    ),
    Row(
        "flash-attn",
        # A quantised V cache needs it.
        lambda c: _when("q" not in c.given("cache-type-v"), "on", "off"),
        lambda c: "on" if c.offers("flash-attn", "auto") else "off",
        in_effect=lambda c: "on" if c.given("flash-attn") in ("auto", "-1") else None,
        ordered=False,
    ),
    Row("threads", _threads, in_effect=_threads_in_effect),
    Row(
        "threads-batch",
        lambda c: _when(c.facts.uses_the_host, None, *sorted({c.facts.cores, c.facts.threads})),
        ordered=False,
        follows="threads",
    ),
    Row(
        "cards",
        lambda c: [n for n in sorted({1, 2, 4, c.facts.cards}) if n <= c.facts.cards],
        hungrier=-1,
        replaces=("tensor-split", "main-gpu"),
    ),
    Row(
        "split-mode",
        lambda c: [m for m in ("layer", "row", "tensor") if c.offers("split-mode", m)],
        lambda c: "layer",
        ordered=False,
        needs="several cards",
    ),
    Row("parallel", _slots, lambda c: c.goal.concurrency, hungrier=1),
    Row(
        "cache-type-k+cache-type-v",
        lambda c: _when(c.trades_quality, "f16", "q8_0", "q4_0"),
        lambda c: "f16",
    ),
    Row(
        "env.GGML_CUDA_GRAPH_OPT",
        lambda c: _when(c.device.backend == "cuda" and c.facts.has_experts, None, 1),
        ordered=False,
        major=False,
    ),
    Row("poll", lambda c: _when(c.facts.uses_the_host, 0, 50, 100), lambda c: 50, major=False),
)
