"""What goes on the cards, for a config that leaves it to llama.cpp. It is chosen once."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from agents.engine.command import context_tokens_for
from agents.protocol.config import Config, FlagValue, Point
from agents.protocol.flags import files_named, setting_of, settings_of
from agents.protocol.orders import Trial
from agents.protocol.speculation import without_speculation
from agents.protocol.tensor_placement import leaves_placement
from agents.system.errors import PaddockError
from agents.trial.hardware import Hardware
from agents.trial.memory_check import as_the_fitter_sees, check_fit, flags_for_fitter, memory_needed
from agents.trial.preflight import Ready

# llama.cpp's default for fit-target.
_MARGIN_MIB = 1024


def can_be_placed(config: Config, ready: Ready) -> bool:
    return bool(ready.fitter and ready.pin.names) and leaves_placement(config.flags)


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
    assert ready.fitter
    points = [point for point in points if point.name not in ready.prepared.left_out]
    trial = Trial(
        attempt_id="",
        label="",
        config=config,
        points=tuple(points),
        context_tokens=context_tokens_for(config, points),
        score_at=tuple(point.name for point in points),
    )
    left_open = ("fit", "fit-target", "n-gpu-layers")
    flags = {
        n: v for n, v in flags_for_fitter(trial, ready).items() if setting_of(n)[0] not in left_open
    }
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
