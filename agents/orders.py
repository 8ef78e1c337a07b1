"""One exchange between a scheduler and an agent: orders go out, and news comes back.

Either may be lost or late, so both say how things stand and can be sent again.
"""

from datetime import datetime
from typing import Literal

from agents.activity import Activity
from agents.contract import Attempt, Preparation, PrepareJob, RoundJob
from agents.devices.device import Device
from agents.frozen import Frozen

TrialScope = Literal["host", "card"]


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
