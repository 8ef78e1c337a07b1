"""Synthetic landscapes for a search: others' published figures, joined and filled in by hand.

Knobs have the keys that a spec would give them, so the product's own table says which are major,
ordered or hungry. Each landscape also has four knobs that do nothing.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

Settings = Mapping[str, str | None]
"""A value for each knob; None leaves its flag or variable out."""
OUT_OF_MEMORY, CRASH = "out of memory", "crash"


@dataclass(frozen=True)
class Dial:
    values: tuple[str | None, ...]
    start: str | None


def _dial(values: Iterable[object], start: object) -> Dial:
    *values, start = (None if value is None else str(value) for value in (*values, start))
    return Dial(tuple(values), start)


SWITCH = _dial((None, 1), None)
IDLE = {
    "poll": _dial((0, 50, 100), 50),
    "prio": _dial(range(4), 0),
    "env.GGML_CUDA_GRAPH_OPT": SWITCH,
    "env.IDLE": SWITCH,
}


@dataclass(frozen=True, eq=False)
class Landscape:
    active: Mapping[str, Dial]
    truth: Callable[[Settings], float | str]
    """The speed, or how the trial fails."""
    noise: float

    @cached_property
    def dials(self) -> dict[str, Dial]:
        return {**self.active, **IDLE}

    @cached_property
    def start(self) -> Settings:
        return {key: dial.start for key, dial in self.dials.items()}

    @cached_property
    def best(self) -> Settings:
        ways = product(*(dial.values for dial in self.active.values()))
        return max(
            (self.start | dict(zip(self.active, x, strict=True)) for x in ways), key=self.speed
        )

    def speed(self, settings: Settings) -> float:
        outcome = self.truth(settings)
        return 0.0 if isinstance(outcome, str) else outcome


MTP, LENGTH, P_MIN = "draft-mtp", "spec-draft-n-max", "spec-draft-p-min"
P_MINS = ("0", "0.3", "0.5", "0.75")


def _drafts(settings: Settings) -> float | str:
    """From a public write-up of Qwen3.8-27B with MTP on an RTX 3060."""
    if not settings["spec-type"]:
        return 20.3
    if (length := int(settings[LENGTH])) > 5:
        return OUT_OF_MEMORY
    factors = (1, 0.954, 0.934, 0.934) if length < 4 else (1, 0.954, 1.04, 1.019)
    return (31.77, 35.26, 35.67, 34.65, 35.22)[length - 1] * factors[P_MINS.index(settings[P_MIN])]


DRAFTS = Landscape(
    {"spec-type": _dial((None, MTP), None), LENGTH: _dial(range(1, 8), 3), P_MIN: _dial(P_MINS, 0)},
    _drafts,
    0.01,
)

# From a public sweep of draft lengths on an MI50.
BY_LENGTH = {2: 72.5, 3: 72.2, 4: 57.8, 5: 58.1, 7: 52.4, 10: 30.9, 15: 29.2, 19: 23.7}
TUNED = Landscape(
    {"spec-type": _dial((None, MTP), MTP), LENGTH: _dial(BY_LENGTH, 3)},
    lambda settings: BY_LENGTH[int(settings[LENGTH])] if settings["spec-type"] else 63.9,
    0.005,
)

# Prefill, and the fewest layers of experts that must stay on the CPU.
BY_UBATCH = {
    256: (240, 25), 512: (390, 25), 1024: (660, 25),
    2048: (1113, 25), 4096: (1730, 26), 8192: (2280, 28),
}  # fmt: skip
# What they do to prefill and to decode.
BY_THREADS = {
    16: (0.41, 0.98), 32: (0.72, 1), 48: (0.87, 0.99),
    64: (0.97, 0.99), 96: (1, 0.97), 128: (0.98, 0.47),
}  # fmt: skip
PAST_THE_EDGE = {"edge": 0, "edge+1": 1, "edge+2": 2, "edge+4": 4}


def _ridge(settings: Settings, drafting: float = 1.0, attention: float = 1.0) -> float:
    """Requests a second, of 8,192 tokens in and 512 out."""
    prefill, edge = BY_UBATCH[int(settings["ubatch-size"])]
    on_prefill, on_decode = BY_THREADS[int(settings["threads"])]
    placement = settings["n-cpu-moe"]
    layers = edge + PAST_THE_EDGE[placement] if placement in PAST_THE_EDGE else int(placement)
    seconds = 8192 / (prefill * on_prefill * attention) + 512 / (33.1 * on_decode * drafting)
    return 0.97 ** (layers - 25) / seconds


RIDGE = Landscape(
    {
        "ubatch-size": _dial(BY_UBATCH, 512),
        "n-cpu-moe": _dial(PAST_THE_EDGE, 36),
        "threads": _dial(BY_THREADS, 32),
    },
    _ridge,
    0.01,
)

VARIABLES = {f"env.V{n}": factor for n, factor in enumerate((1, 0.95, 1, 1.04, 0.95, 1))}
NEEDLE = Landscape(
    {
        "spec-type": _dial((MTP,), MTP),
        LENGTH: _dial(range(5, 10), 7),
        **dict.fromkeys(VARIABLES, SWITCH),
    },
    lambda settings: (
        (0.95, 0.98, 1, 0.67, 0.71)[int(settings[LENGTH]) - 5]
        * math.prod(factor for key, factor in VARIABLES.items() if settings[key])
    ),
    0.023,
)

# Prefill at a depth of 32,768 on Strix Halo, from kyuz0/amd-strix-halo-toolboxes: for each of five
# models, a row for each build and a column for each ubatch. 0 is a crash.
BY_BUILD = (
    (
        (62.0, 76.9, 102.9, 101.7),
        (71.4, 90.0, 103.0, 102.5),
        (73.9, 92.7, 105.7, 105.2),
        (96.4, 111.7, 115.6, 104.4),
        (43.2, 0, 0, 0),
    ),
    (
        (68.8, 75.5, 89.1, 91.8),
        (68.3, 87.8, 101.2, 103.1),
        (71.0, 90.1, 102.3, 104.4),
        (104.5, 129.3, 139.1, 127.1),
        (34.0, 0, 0, 0),
    ),
    (
        (167.8, 163.5, 164.9, 160.3),
        (225.1, 226.2, 226.9, 201.8),
        (223.2, 224.4, 220.6, 185.1),
        (218.2, 175.6, 172.8, 170.2),
        (159.3, 95.1, 54.6, 0),
    ),
    (
        (391.1, 484.5, 549.9, 601.1),
        (535.2, 629.1, 718.6, 752.6),
        (548.7, 651.1, 735.3, 766.4),
        (529.9, 614.9, 658.5, 708.4),
        (618.8, 702.6, 745.0, 653.3),
    ),
    (
        (388.8, 505.3, 587.2, 619.9),
        (517.8, 615.0, 693.9, 736.2),
        (536.4, 632.3, 703.0, 742.5),
        (506.1, 600.2, 643.1, 698.7),
        (601.4, 703.7, 720.8, 632.8),
    ),
)


def _builds(table: Sequence[Sequence[float]]) -> Landscape:
    """A variable stands for the build: both are knobs of the user's own, with no order."""
    builds, ubatches = _dial("abcde", "a"), _dial((256, 512, 1024, 2048), 512)

    def truth(settings: Settings) -> float | str:
        row = table[builds.values.index(settings["env.BUILD"])]
        return row[ubatches.values.index(settings["ubatch-size"])] or CRASH

    return Landscape({"env.BUILD": builds, "ubatch-size": ubatches}, truth, 0.01)


# Total decode for 1 to 32 slots, from exabit-io/llama.cpp-gfx906-tuning.
BY_SLOTS = (
    44.2, 70.6, 100.6, 121.1, 138.1, 146.6, 156.3, 162.1, 96.6, 106.7, 115.4, 123.9, 130.8, 138.2,
    145.6, 152.7, 125.9, 131.7, 136.5, 142.5, 147.4, 152.5, 157.8, 163.1, 151.6, 156.5, 160.8,
    164.6, 169.3, 173.7, 176.9, 181.5,
)  # fmt: skip


def _slots(most: int, start: int) -> Landscape:
    dials = {"parallel": _dial(range(1, most + 1), start)}
    return Landscape(dials, lambda settings: BY_SLOTS[int(settings["parallel"]) - 1], 0.005)


def _everything(settings: Settings) -> float | str:
    """The ridge with drafts and flash attention, as `auto` would search a large MoE."""
    if isinstance(decode := _drafts(settings), str):
        return decode
    return _ridge(settings, decode / 20.3, 1 if settings["flash-attn"] == "on" else 0.8)


EVERYTHING = Landscape(
    {**RIDGE.active, **DRAFTS.active, "flash-attn": _dial(("on", "off"), "on")}, _everything, 0.01
)

# Decode by the types of K and V, at three depths, from exabit-io/llama.cpp-gfx906-tuning.
CACHES = ("q8_0/q8_0", "q8_0/q5_1", "q8_0/q5_0", "q8_0/q4_1", "q8_0/q4_0", "f16/f16", "q4_0/q4_0")
BY_CACHE = (
    (15.88, 15.69, 15.12, 16.82, 16.58, 20.25, 19.23),
    (18.6, 18.89, 18.0, 20.92, 20.13, 25.9, 23.78),
    (11.89, 11.37, 10.96, 12.16, 11.81, 14.12, 13.34),
)


def _caches(speeds: Sequence[float]) -> Landscape:
    """A variable stands for the types, since the product screens no lossy knob."""
    dials = {"env.CACHE": _dial(CACHES, CACHES[0])}
    return Landscape(dials, lambda settings: speeds[CACHES.index(settings["env.CACHE"])], 0.01)


# By n-cpu-moe and ubatch: prefill and decode with 6, 8 and 12 threads, from a public llama-bench
# table of a 35B-A3B model on Vulkan.
ON_VULKAN = {
    (20, 512): ((480, 32.1), (462, 31.6), (478, 31.8)),
    (20, 1024): ((735, 31.7), (751, 31.5), (748, 32.0)),
    (20, 2048): ((1031, 31.9), (1043, 31.8), (1036, 31.9)),
    (18, 512): ((193, 32.3), (406, 32.2), (452, 32.4)),
    (18, 1024): ((588, 33.9), (692, 32.6), (668, 33.2)),
    (18, 2048): ((962, 32.5), (928, 32.5), (927, 32.8)),
}


def _vulkan(settings: Settings) -> float:
    """Requests a second, of 2,048 tokens in and 128 out."""
    row = ON_VULKAN[int(settings["n-cpu-moe"]), int(settings["ubatch-size"])]
    prefill, decode = row[("6", "8", "12").index(settings["threads"])]
    return 1 / (2048 / prefill + 128 / decode)


VULKAN = Landscape(
    {
        "n-cpu-moe": _dial((18, 20), 20),
        "ubatch-size": _dial((512, 1024, 2048), 512),
        "threads": _dial((6, 8, 12), 8),
    },
    _vulkan,
    0.023,
)

# A name has several landscapes where its runs take turns among them.
LANDSCAPES = {
    "drafts": (DRAFTS,),
    "tuned": (TUNED,),
    "ridge": (RIDGE,),
    "needle": (NEEDLE,),
    "builds": tuple(map(_builds, BY_BUILD)),
    "slots": (_slots(20, 1),),
    "everything": (EVERYTHING,),
    # These three played no part in the search's design.
    "caches": tuple(map(_caches, BY_CACHE)),
    "vulkan": (VULKAN,),
    "32 slots": (_slots(32, 4),),
}
