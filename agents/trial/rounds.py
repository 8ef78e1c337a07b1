"""The two kinds of job: making configs ready, and running a round."""

import shutil
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from agents.builds.pinning import pin_bin
from agents.devices.reader import DeviceReader
from agents.guards.service_pause import ServicePause
from agents.models.header import header_of
from agents.protocol.attempt import Attempt, Setting
from agents.protocol.builds import BinSource
from agents.protocol.config import Config, Prepared
from agents.protocol.flags import files_named
from agents.protocol.orders import Preparation, PrepareJob, RoundJob
from agents.protocol.tensor_placement import with_placement
from agents.system import folders
from agents.system.errors import Gone, PaddockError
from agents.system.locks import cards_to_ourselves
from agents.system.progress import Activity, Progress
from agents.system.secrecy import MARK, Secrets
from agents.trial.attempt import run_trial
from agents.trial.hardware import Hardware
from agents.trial.memory_check import held_by_others, memory_needed
from agents.trial.placement import can_be_placed, check_has_a_fitter, choose_placement, trial_of
from agents.trial.preflight import Ready, make_ready
from agents.trial.ready_parts import ReadyParts
from agents.trial.refusals import check, with_points_left_out
from agents.trial.search_facts import search_facts
from agents.trial.spool import Spool

# So that a host that limits its cool-downs limits its rests too.
_COOL_DOWNS_IN_A_REST = 10
# Below this, a server's log or a result may not fit, and a failure says nothing of its config.
_LEAST_ROOM_BYTES = 4 << 20


class CardFailed(PaddockError):
    """The card itself does not answer."""


class JobClock:
    """The scheduler's time, carried on by a clock that nobody sets and that runs during sleep."""

    def __init__(self, sent_at: datetime) -> None:
        self._sent_at = sent_at
        self._received_s = time.clock_gettime(time.CLOCK_BOOTTIME)

    def now(self) -> datetime:
        elapsed_s = time.clock_gettime(time.CLOCK_BOOTTIME) - self._received_s
        return self._sent_at + timedelta(seconds=elapsed_s)


def prepare(
    job: PrepareJob, hardware: Hardware, spool: Spool, services: ServicePause, progress: Progress
) -> Iterator[Preparation]:
    # Fifty configs of one broken build must not compile it fifty times.
    broken: dict[str, PaddockError] = {}
    unplaced: dict[int, Ready] = {}
    for config_id, config in job.configs.items():
        parts = config.model_dump_json(exclude={"flags", "env"})
        prepared, refusal = None, broken.get(parts) or _lost_secret(config)
        try:
            if refusal is None:
                ready = make_ready(_with_binaries_pinned(config, progress), hardware, progress)
                ready = with_points_left_out(config, ready, job.points.get(config_id, ()))
                prepared = ready.prepared
                if config_id in job.unsettled:
                    check_has_a_fitter(config, ready)
                is_open = config_id in job.unsettled and can_be_placed(config, ready)
                flags = with_placement(config.flags, {} if is_open else None)
                points = job.points.get(config_id, ())
                check(config.model_copy(update={"flags": flags}), ready, points)
                if is_open:
                    unplaced[config_id] = ready
                    continue
                prepared = _described(job, config_id, ready, hardware)
        except PaddockError as error:
            if full := _full_disk(spool):
                raise PaddockError(full) from error
            refusal = error
            if prepared is None and not files_named(config.flags):
                broken[parts] = refusal
        answer = Preparation(
            config_id=config_id,
            prepared=prepared,
            refusal=None if refusal is None else str(refusal),
            is_gone=isinstance(refusal, Gone),
        )
        yield Secrets(config, prepared).hidden(answer)
    if unplaced:
        yield from _place(job, unplaced, hardware, services, progress)


def _place(
    job: PrepareJob,
    unplaced: Mapping[int, Ready],
    hardware: Hardware,
    services: ServicePause,
    progress: Progress,
) -> Iterator[Preparation]:
    """On cards as free as a round finds them, and so after all compiling."""
    readers = hardware.readers[: max(job.configs[config_id].cards for config_id in unplaced)]
    devices = [reader.device for reader in readers]
    alone = hardware.host.one_trial_per == "host"
    with (
        cards_to_ourselves([device.id for device in devices], progress, whole_host=alone),
        services.paused(devices, progress),
    ):
        for config_id, ready in unplaced.items():
            _await_cards(hardware, readers, progress, thorough=False, cool=False)
            progress.report(Activity(label=f"Fitting {ready.prepared.model.label} to the card"))
            config, points = job.configs[config_id], job.points.get(config_id, ())
            prepared, refusal = ready.prepared, None
            try:
                placement = choose_placement(config, ready, points, hardware)
                placed = prepared.model_copy(update={"placement": placement})
                prepared = _described(job, config_id, replace(ready, prepared=placed), hardware)
            except PaddockError as error:
                refusal = str(error)
            # What suits the memory that someone else leaves must not be pinned.
            if (refusal or prepared.placement) and (held := held_by_others(readers, hardware.host)):
                raise PaddockError(held.message)
            answer = Preparation(config_id=config_id, prepared=prepared, refusal=refusal)
            yield Secrets(config, prepared).hidden(answer)


def _described(job: PrepareJob, config_id: int, ready: Ready, hardware: Hardware) -> Prepared:
    if config_id not in job.described:
        return ready.prepared
    config, prepared = job.configs[config_id], ready.prepared
    config = config.model_copy(update={"flags": with_placement(config.flags, prepared.placement)})
    need = memory_needed(trial_of(config, job.points.get(config_id, ())), ready)
    cards = hardware.devices if ready.pin.names else ()
    facts = search_facts(config, ready.dialect, header_of(prepared.model), cards, need)
    return ready.prepared.model_copy(update={"facts": facts})


def run_round(
    job: RoundJob,
    hardware: Hardware,
    spool: Spool,
    parts: ReadyParts,
    services: ServicePause,
    clock: JobClock,
    progress: Progress,
) -> Iterator[Attempt]:
    for lost in filter(None, (_lost_secret(trial.config) for trial in job.trials)):
        raise lost
    # All compiling is over before the first server starts.
    found = [parts.of(trial.config, hardware, progress) for trial in job.trials]
    runnable = [
        (trial, make_ready(trial.config, hardware, progress, own.prepared))
        for trial, own in zip(job.trials, found, strict=True)
    ]
    # Work on the CPU is slowed by a neighbouring card's server, so it takes the whole host.
    on_cpu = [
        not hardware.cards_host or memory_needed(*each).host_floor_bytes > 0 for each in runnable
    ]
    alone = hardware.host.one_trial_per == "host" or any(on_cpu)
    with (
        cards_to_ourselves(job.device_ids, progress, whole_host=alone),
        services.paused(hardware.devices, progress),
    ):
        if rest_s := min(job.rest_s, _COOL_DOWNS_IN_A_REST * hardware.host.guards.cool_down_s):
            label = f"Resting {hardware.devices[0].model} for {rest_s:.0f} s: it keeps slowing down"
            progress.report(Activity(label=label))
            progress.sleep(rest_s)
        for position, (trial, ready) in enumerate(runnable):
            readers = hardware.readers[: trial.config.cards]
            cool = bool(trial.points) and not trial.sustained
            thorough, computes = job.is_rerun and position == 0, on_cpu[position]
            _await_cards(hardware, readers, progress, thorough, cool)
            if hardware.cards_host and trial.points:
                hardware.readiness.wait_for_host(
                    hardware.cpu, progress, thorough=thorough, computes=computes
                )
            if full := _full_disk(spool):
                raise PaddockError(full)
            # As by a rebuild or a cleaner. The rest is asked for again, and its parts found anew.
            if found[position].changed_file():
                return
            progress.report(Activity(label=trial.label))
            started_at = clock.now()
            spool.begin(trial.attempt_id, Setting(devices=hardware.devices), started_at)
            attempt = run_trial(trial, ready, hardware, progress)
            update: dict[str, object] = {"started_at": started_at}
            if attempt.outcome == "failed" and (full := _full_disk(spool)):
                update |= {"cause": "stopped", "reason": full}
            elif changed := found[position].changed_file():
                reason = f"{changed} changed during the trial."
                update |= {"outcome": "failed", "cause": "stopped", "reason": reason}
            attempt = Secrets(trial.config, ready.prepared).hidden(attempt)
            yield attempt.model_copy(update=update)
            if attempt.cause == "hidden_config":
                raise PaddockError(attempt.reason)


def _await_cards(
    hardware: Hardware,
    readers: Sequence[DeviceReader],
    progress: Progress,
    thorough: bool,
    cool: bool,
) -> None:
    try:
        hardware.readiness.wait(readers, progress, thorough=thorough, cool=cool)
    except PaddockError as error:
        raise CardFailed(str(error)) from error


def _lost_secret(config: Config) -> PaddockError | None:
    """The scheduler puts each value in place of its mark, if it still has it."""
    lost = ", ".join(name for name, value in config.env.items() if MARK.fullmatch(value))
    if not lost:
        return None
    return PaddockError(
        f"The value of {lost} is a secret, which the store does not hold, and the machine with "
        "the store no longer has it. Submit a spec that gives it again."
    )


def _with_binaries_pinned(config: Config, progress: Progress) -> Config:
    """A `bin` folder that the submitting machine lacked is pinned by the first host to see it."""
    source = config.build.source
    if not isinstance(source, BinSource) or source.sha256:
        return config
    build = config.build.model_copy(update={"source": pin_bin(Path(source.path), progress)})
    return config.model_copy(update={"build": build})


def _full_disk(spool: Spool) -> str | None:
    for folder in (spool.folder, folders.cache(), Path(tempfile.gettempdir())):
        if folder.exists() and shutil.disk_usage(folder).free < _LEAST_ROOM_BYTES:
            return f"The disk that holds {folder} is full. Make room there; `paddock gc` may help."
    return None
