"""What a search chooses its knobs by: the build's help, the model's header and the hardware."""

from collections.abc import Sequence
from pathlib import Path

import psutil

from agents.builds.compiling import capacity
from agents.engine.dialect import Dialect
from agents.models.header import Header
from agents.models.memory import MemoryEstimate
from agents.protocol.config import Config, SearchFacts
from agents.protocol.devices import Device
from agents.protocol.flags import setting_of
from agents.trial.placement import DRIVER_BYTES


def search_facts(
    config: Config, dialect: Dialect, model: Header, cards: Sequence[Device], need: MemoryEstimate
) -> SearchFacts:
    """`cards` are this host's of one model; none for a config that runs on the CPU."""
    room_bytes = sum((card.vram_bytes or 0) - DRIVER_BYTES for card in cards[: config.cards])
    is_too_large = any(card.vram_bytes for card in cards) and room_bytes < need.total_bytes
    threads = capacity().cores
    host_cores = psutil.cpu_count(logical=False)
    siblings = (psutil.cpu_count() or 1) // (host_cores or 1)
    options = dialect.options.items()
    return SearchFacts(
        hints={setting_of(name)[0]: o.value_hint or "" for name, o in options if not o.removed},
        cores=max(threads // max(siblings, 1), 1),
        threads=threads,
        cards=len(cards),
        has_experts=any("_exps." in tensor.name for tensor in model.tensors),
        has_mtp_head=model.has_mtp_head,
        uses_the_host=not cards or need.host_floor_bytes > 0 or is_too_large,
        host_cores=host_cores,
        performance_cores=performance_cores(Path("/")),
    )


def performance_cores(root: Path) -> int | None:
    """As llama.cpp counts them: every second of their threads, whether they have two or not."""
    listed = root / "sys/devices/cpu_core/cpus"
    if not listed.exists():
        return None
    spans = (span.split("-") for span in listed.read_text().split(","))
    return (sum(int(span[-1]) - int(span[0]) + 1 for span in spans) + 1) // 2
