"""A synthetic store of any size. None of its figures was measured; only its shape is true to life.

Each experiment runs five configs at five points for five rounds, with eight requests a point:
1,000 samples. They go round three cards and four models, which makes 60 lanes.
"""

import random
from collections import defaultdict
from datetime import UTC, datetime, timedelta

from sqlalchemy import func, insert, literal, select, text, true, union_all

from agents.protocol.attempt import Setting
from agents.protocol.builds import Build, BuildRequest, GitSource, source_identity
from agents.protocol.config import Config, FlagValue, Point, Prepared
from agents.protocol.devices import Device, Telemetry
from agents.protocol.models import ModelFile, ModelRequest
from agents.system.frozen import content_hash
from orchestrator.model.lanes import fingerprint_of, lane_of
from orchestrator.model.plan import Plan, PointOrigin, Policy
from orchestrator.store import devices
from orchestrator.store.database import Transaction
from orchestrator.store.schema import METADATA

SAMPLES_PER_EXPERIMENT = 1000
_ROUNDS, _REQUESTS = 5, 8
_FIRST_DAY = datetime(2026, 1, 1, 12, tzinfo=UTC)
CARDS = [
    Device(id=f"synthetic-{arch}", host="synthetic", model=model, backend=backend, arch=arch)
    for model, backend, arch in (
        ("AMD Instinct MI50/MI60 (synthetic)", "hip", "gfx906"),
        ("NVIDIA L4 (synthetic)", "cuda", "sm_89"),
        ("Intel(R) Arc(TM) Pro B70 Graphics (synthetic)", "sycl", "bmg-g31"),
    )
]
MODELS = [
    ModelFile(
        label=f"{name}-{quantisation}",
        path=f"/synthetic/{name}.gguf",
        sha256=content_hash(name),
        size_bytes=1,
        architecture=None,
        quantisation=quantisation,
    )
    for name, quantisation in (
        ("Qwen3-Coder-30B-A3B-Instruct-UD", "Q4_K_M"),
        ("Qwen3.5-27B", "Q5_K_M"),
        ("Meta-Llama-3.1-8B-Instruct", "Q8_0"),
        ("Mistral-7B-Instruct-v0.3", "Q4_0"),
    )
]
POINTS = (
    Point(name="mixed", suite="mixed", tokens=256),
    Point(name="deep/depth=4096", suite="mixed", tokens=256, depth=4096),
    Point(name="deep/depth=16384", suite="mixed", tokens=256, depth=16384),
    Point(name="sampled", suite="mixed", tokens=256, temperature=0.7, concurrency=4),
    Point(name="first-token", prompt_tokens=2048, tokens=256, metric="ttft_ms"),
)
_ORIGINS = {
    point.name: PointOrigin(workload="deep", swept={"depth": str(point.depth)})
    if point.depth
    else PointOrigin(workload=point.name)
    for point in POINTS
}
_CONFIGS = {"plain": {}} | {
    f"dflash/spec-draft-n-max={n}": {"spec-type": "draft-dflash", "spec-draft-n-max": str(n)}
    for n in (2, 3, 5, 7)
}


def fill(tx: Transaction, experiments: int) -> None:
    """Into an empty store. The second config of each experiment takes every record."""
    devices.note_seen(tx, CARDS)
    rows = _Rows()
    for number in range(experiments):
        rows.add_experiment(number)
    for table in METADATA.sorted_tables:
        if own := rows.by_table.get(table.name):
            tx.execute(insert(table), own)
    _add_samples(tx)
    if tx.get_bind().dialect.name == "postgresql":
        tx.execute(text("ANALYZE"))


class _Rows:
    def __init__(self):
        self.by_table = defaultdict(list)
        self._holders = {}
        self._random = random.Random(0)

    def add(self, table, **row):
        """Its id; by default the next number."""
        own = self.by_table[table]
        own.append(row if table == "entries" else {"id": len(own) + 1} | row)
        return own[-1].get("id")

    def add_experiment(self, number):
        card, model = CARDS[number % 3], MODELS[number // 3 % 4]
        at = _FIRST_DAY + timedelta(hours=6 * number)
        experiment = self.add(
            "experiments",
            id=f"x{content_hash(number)[:8]}",
            name="synthetic",
            state="done",
            spec_path="synthetic.yaml",
            spec_text="# synthetic",
            plan=Plan(
                name="synthetic",
                builds={},
                models={},
                configs=(),
                points=POINTS,
                origins=_ORIGINS,
                policy=Policy(),
            ),
            paddock_version="0",
            submitted_at=at,
        )
        ids = (card.id,)
        contest = self.add(
            "contests", experiment_id=experiment, device=card, device_ids=ids, concluded_at=at
        )
        of_round = {"contest_id": contest, "phase": "race", "device_ids": ids}
        rounds = [
            self.add("rounds", number=n, lanes=(), duels=(), **of_round) for n in range(_ROUNDS)
        ]
        for place, (name, flags) in enumerate(_CONFIGS.items()):
            config, prepared = _recipe(number, card, model, flags)
            config_id = self.add(
                "configs",
                contest_id=contest,
                name=name,
                baseline="plain",
                role="baseline" if name == "plain" else "challenger",
                points=tuple(_ORIGINS),
                config=config,
                prepared=prepared,
                fingerprint=fingerprint_of(config, prepared, source_identity(config.build)),
            )
            for round_id in rounds:
                self._add_attempt(round_id, config_id, place, card, at)
            for point in POINTS:
                lane = lane_of(config, prepared, point, card, 1)
                entry = {"point": point.name, "origin": _ORIGINS[point.name], "lane_id": lane.id}
                self.add("entries", config_id=config_id, **entry)
                decision = self._add_decision(contest, config_id, lane, place, at)
                if place == 1:
                    self._add_record(lane, decision, card, at)

    def _add_attempt(self, round_id, config_id, place, card, at):
        trial = self.add("trials", round_id=round_id, config_id=config_id, position=place)
        attempt = self.add(
            "assignments", id=f"a{content_hash(trial)[:12]}", trial_id=trial, position=place
        )
        self.add(
            "attempts",
            id=attempt,
            device_id=card.id,
            outcome="ok",
            started_at=at,
            duration_s=60,
            canary=(),
            setting=Setting(devices=(card,)),
            telemetry=Telemetry(),
            log="synthetic",
        )
        for point in POINTS:
            self.add("measurements", attempt_id=attempt, point=point.name)

    def _add_decision(self, contest, config_id, lane, place, at):
        gain = (0, 0.45, 0.4, 0.2, -0.1)[place]
        speed = 52 * (1 + gain) * self._random.uniform(0.995, 1.005)
        value = 90_000 / speed if lane.metric == "ttft_ms" else speed
        paired = {
            "opponent": "plain",
            "gain": gain,
            "gain_low": gain - 0.01,
            "gain_high": gain + 0.01,
        }
        return self.add(
            "decisions",
            contest_id=contest,
            lane_id=lane.id,
            config_id=config_id,
            verdict=("reference", "record", "faster", "faster", "slower")[place],
            reason="Synthetic.",
            value=value,
            low=0.99 * value,
            high=1.01 * value,
            **(paired if place else dict.fromkeys(paired)),
            **dict.fromkeys(("figure_attempts", "gain_attempts", "lane_notes"), ()),
            gain_df=4,
            confirmed=True,
            unstable=False,
            policy=Policy(),
            decided_at=at,
        )

    def _add_record(self, lane, decision, card, at):
        if beaten := self._holders.get(lane.id):
            beaten["state"] = "superseded"
        else:
            self.add("lanes", id=lane.id, fields=lane)
        self.add(
            "records",
            id=f"r{content_hash(decision)[:8]}",
            lane_id=lane.id,
            decision_id=decision,
            state="current",
            supersedes=beaten and beaten["id"],
            device=card,
            set_at=at,
        )
        self._holders[lane.id] = self.by_table["records"][-1]


def _recipe(
    number: int, card: Device, model: ModelFile, flags: dict[str, FlagValue]
) -> tuple[Config, Prepared]:
    source = GitSource(url="https://example.org/llama.cpp", commit=content_hash(number)[:40])
    config = Config(
        build=BuildRequest(source=source),
        model=ModelRequest(path=model.path),
        flags={"n-gpu-layers": "999", "flash-attn": True} | flags,
    )
    build = Build(
        key="synthetic",
        bin_folder="/synthetic",
        backend=card.backend,
        arch=card.arch,
        toolchain="synthetic",
        commit=source.commit,
        binary_sha256="0",
    )
    return config, Prepared(build=build, model=model)


def _add_samples(tx: Transaction) -> None:
    """In the database: a million rows through Python would take minutes."""
    samples, measurements = METADATA.tables["samples"], METADATA.tables["measurements"]
    requests = union_all(*(select(literal(n).label("n")) for n in range(_REQUESTS))).subquery()
    same = {
        **dict.fromkeys(("prompt_class", "prompt_sha256"), "synthetic"),
        **dict.fromkeys(("seed", "server_start", "started_s", "cached_tokens"), 0),
        **dict.fromkeys(("prompt_ms", "ttft_ms"), 100),
        **dict.fromkeys(("decode_ms", "last_token_ms", "wall_ms"), 4000),
        **{"prompt_tokens": 40, "output_tokens": 256, "truncated": False},
        **{"text": "synthetic " * 10, "token_ids": (), "timings": {}},
    }
    values = [literal(value, samples.c[name].type) for name, value in same.items()]
    every = select(measurements.c.id, requests.c.n, *values).join(requests, true())
    tx.execute(insert(samples).from_select(["measurement_id", "position", *same], every))


def sample_count(tx: Transaction) -> int:
    return tx.scalars(select(func.count()).select_from(METADATA.tables["samples"])).one()
