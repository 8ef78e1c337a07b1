"""One exchange between a scheduler and an agent: orders go out, and news comes back.

Either may be lost or late, so both say how things stand and can be sent again.
"""

from datetime import datetime
from typing import Literal

from pydantic import Field

from agents.protocol.attempt import Attempt, Reference
from agents.protocol.config import Config, Point, Prepared, RoundPrompt
from agents.protocol.devices import Device
from agents.system.frozen import Frozen
from agents.system.progress import Activity

TrialScope = Literal["host", "card"]


class OutputTask(Frozen):
    point: Point
    reference: Reference | None = None
    """What to hold the output against. None: the output is to become a reference."""
    prompt: RoundPrompt | None = None
    """For a reference: this prompt alone, in place of the usual ones."""


class Trial(Frozen):
    attempt_id: str
    label: str
    config: Config
    points: tuple[Point, ...]
    context_tokens: int
    """Over all slots, for a server that times nothing. Each point's server is sized for it."""
    round_number: int = 0
    canary_repeats: int = 0
    used_before_bytes: int | None = None
    """What earlier trials of this config took; it overrides the estimate."""
    score_at: tuple[str, ...] = ()
    """Points whose every problem is answered to its natural end, untimed, and scored."""
    transcribe_at: tuple[str, ...] = ()
    """Points whose first round's prompts are answered greedily, untimed, token by token."""
    output_tasks: tuple[OutputTask, ...] = ()
    sustained: bool = False
    """It is timed on a heat-soaked device, so heat rejects nothing."""
    fills_context: bool = False
    """Untimed, to show that it has the memory for all of it."""


class PrepareJob(Frozen):
    device_ids: tuple[str, ...]
    configs: dict[int, Config]
    """By the id that the answer should carry."""
    points: dict[int, tuple[Point, ...]] = Field(default_factory=dict)
    """What each config will be asked, by the same id."""
    unsettled: frozenset[int] = frozenset()
    """Those that no host has prepared yet. Only they may be given a placement."""
    described: frozenset[int] = frozenset()
    """Those whose `facts` a search wants."""


class RoundJob(Frozen):
    device_ids: tuple[str, ...]
    trials: tuple[Trial, ...]
    is_rerun: bool = False
    rest_s: float = 0.0


class Preparation(Frozen):
    config_id: int
    prepared: Prepared | None = None
    refusal: str | None = None
    is_gone: bool = False
    """The refusal will last: a part is missing or won't build, and no network or disk failed."""


class Inventory(Frozen):
    host: str
    devices: tuple[Device, ...]
    one_trial_per: TrialScope = "host"


class Job(Frozen):
    id: str
    work: PrepareJob | RoundJob
    sent_at: datetime
    """By the scheduler's clock. Attempts are dated from it, since a host's own may be wrong."""


class Orders(Frozen):
    serial: tuple[int, int]
    """The scheduler's term, and its count. An agent ignores orders that later ones overtook."""
    start: tuple[Job, ...] = ()
    keep: frozenset[str] | None = None
    """The other jobs that are still wanted: the rest stop, and are forgotten. None keeps all."""
    stored: tuple[str, ...] = ()
    """Attempts that the store has committed."""
    unknown: tuple[str, ...] = ()
    """Attempts that the store never asked for."""
    wait_s: float = 0.0

    def repeated(self) -> "Orders":
        """For when the answer was lost. A job may have run already, so none starts again."""
        return self.model_copy(update={"start": (), "keep": None})


class JobNews(Frozen):
    id: str
    device_ids: tuple[str, ...]
    is_running: bool = True
    activity: Activity | None = None
    preparations: tuple[Preparation, ...] = ()
    fault: str | None = None
    """Why it ended early, if the host was at fault."""
    card_failed: bool = False


class News(Frozen):
    """Attempts and ended jobs come again and again, until the orders acknowledge them."""

    jobs: tuple[JobNews, ...] = ()
    attempts: tuple[Attempt, ...] = ()

    @property
    def running(self) -> tuple[JobNews, ...]:
        return tuple(job for job in self.jobs if job.is_running)
