"""What goes on the cards, for a config that leaves it open. It is chosen once."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from agents.devices.reader import read_in_time
from agents.engine.command import context_tokens_for
from agents.models.header import header_of
from agents.protocol.config import Config, FlagValue, Point
from agents.protocol.flags import files_named, settings_of, without_settings
from agents.protocol.orders import Trial
from agents.protocol.speculation import without_speculation
from agents.protocol.tensor_placement import edge_of, leaves_placement, with_placement
from agents.system.errors import PaddockError
from agents.trial.hardware import Hardware
from agents.trial.memory_check import (
    as_the_fitter_sees,
    check_fit,
    flags_for_fitter,
    floors_by_llama_cpp,
    memory_needed,
)
from agents.trial.preflight import Ready

# llama.cpp's default for fit-target.
_MARGIN_MIB = 1024
# What a driver keeps for itself, which no floor counts: CUDA took 600 MiB on an H100.
DRIVER_BYTES = 640 << 20


def can_be_placed(config: Config, ready: Ready) -> bool:
    is_left = bool(ready.fitter) and leaves_placement(config.flags)
    return bool(ready.pin.names) and (is_left or edge_of(config.flags) is not None)


def check_has_a_fitter(config: Config, ready: Ready) -> None:
    """Otherwise a config that asks for a placement would run with all layers, and say nothing."""
    settings = settings_of(config.flags)
    asks = settings.get("fit") is True or "fit-target" in settings
    if asks and ready.pin.names and leaves_placement(config.flags) and not ready.fitter:
        raise PaddockError(
            "It asks for fit or fit-target, and this build has no llama-fit-params to choose a "
            "placement once. Put that beside llama-server, or give n-cpu-moe or n-gpu-layers."
        )


def choose_placement(
    config: Config, ready: Ready, points: Sequence[Point], hardware: Hardware
) -> dict[str, FlagValue]:
    """For the largest server that its points start. The cards must be free."""
    trial = trial_of(config, [p for p in points if p.name not in ready.prepared.left_out])
    if edge := edge_of(config.flags):
        return _near_the_edge(trial, ready, hardware, *edge)
    assert ready.fitter
    left_open = ("fit", "fit-target", "n-gpu-layers")
    flags = without_settings(flags_for_fitter(trial, ready), left_open)
    margins = _margins_mib(config, _unseen_bytes(trial, ready))
    flags["fit-target"] = ",".join(map(str, margins))
    try:
        return ready.fitter().placement(flags)
    except PaddockError as failure:
        # Only a model that clearly leaves the margin free needs no answer.
        guards = hardware.host.guards.model_copy(update={"headroom_mib": max(margins)})
        wary = replace(hardware, host=hardware.host.model_copy(update={"guards": guards}))
        try:
            check_fit(trial, ready, memory_needed(trial, ready), wary)
        except PaddockError as refusal:
            raise PaddockError(f"{failure} {refusal}") from None
        return {}


def trial_of(config: Config, points: Sequence[Point]) -> Trial:
    return Trial(
        attempt_id="",
        label="",
        config=config,
        points=tuple(points),
        context_tokens=context_tokens_for(config, points),
        score_at=tuple(point.name for point in points),
    )


def _near_the_edge(
    trial: Trial, ready: Ready, hardware: Hardware, setting: str, short_by: int
) -> dict[str, FlagValue]:
    """In whole layers, which read better in a command than the fitter's rules, and fit closer."""
    blocks = header_of(ready.prepared.model).integer("{arch}.block_count") or 0
    moved: list[dict[str, FlagValue]] = [{}]
    moved += [{setting: str(n)} for n in range(1, blocks + 1) if setting == "n-cpu-moe"]
    # From the hungriest down: first experts leave the card, then whole layers.
    steps = [{"n-gpu-layers": "999"} | each for each in moved]
    steps += [{"n-gpu-layers": str(n)} | moved[-1] for n in range(blocks, -1, -1)]
    readers = hardware.readers[: trial.config.cards]
    free = [read_in_time(each).memory_free_bytes or each.device.vram_bytes for each in readers]
    if not all(free):
        card = readers[0].device.model
        raise PaddockError(f"{card} does not say how much memory it has. Give {setting} a number.")
    room_bytes = sum(filter(None, free)) - len(readers) * DRIVER_BYTES

    def fits(placement: dict[str, FlagValue]) -> bool:
        config = trial.config.model_copy(
            update={"flags": with_placement(trial.config.flags, placement)}
        )
        placed = trial.model_copy(update={"config": config})
        need = memory_needed(placed, ready)
        if need.total_bytes > room_bytes:
            return False
        buffers = sum(floor.buffers for floor in floors_by_llama_cpp(placed, ready, need))
        return need.total_bytes + buffers <= room_bytes

    edge = 0 if fits(steps[0]) else bisect_left(steps, True, lo=1, key=fits)
    return steps[min(edge + short_by, len(steps) - 1)]


def _unseen_bytes(trial: Trial, ready: Ready) -> int:
    """The server would leave room for speculation, a projector and slots that share a cache."""
    plain = trial.model_copy(
        update={"config": as_the_fitter_sees(without_speculation(trial.config))}
    )
    alone = replace(ready, prepared=ready.prepared.model_copy(update={"draft": None}))
    extra = memory_needed(trial, ready).total_bytes - memory_needed(plain, alone).total_bytes
    settings = settings_of(trial.config.flags)
    if "mmproj" in settings and settings.get("mmproj-offload") is not False:
        extra += sum(Path(p).stat().st_size for p in files_named({"mmproj": settings["mmproj"]}))
    return max(extra, 0)


def _margins_mib(config: Config, unseen_bytes: int) -> list[int]:
    asked = str(settings_of(config.flags).get("fit-target", _MARGIN_MIB))
    margins = asked.replace("/", ",").split(",")
    if not all(map(str.isdecimal, margins)) or len(margins) not in (1, config.cards):
        raise PaddockError(
            f'fit-target is "{asked}". Give the MiB to leave free, as one whole number or as one '
            "for each card."
        )
    return [int(each) + (unseen_bytes // config.cards >> 20) for each in margins]
