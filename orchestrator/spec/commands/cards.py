"""How many cards a command uses, and its flags on the cards that Paddock assigns."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from agents.protocol.config import FlagValue
from agents.protocol.devices import Device
from agents.protocol.flags import setting_of, settings_of, values_of
from agents.system.errors import InputError
from orchestrator.spec.commands.launch import Remark, require_known, unknown_in

VISIBLE_CARDS = (
    *("CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"),
    *("GGML_VK_VISIBLE_DEVICES", "ZE_AFFINITY_MASK", "ONEAPI_DEVICE_SELECTOR"),
)
_CARD = re.compile(r"\b(?:CUDA|ROCm|SYCL|Vulkan)(\d{1,2})\b")
_NAME_CARDS = ("override-tensor", "spec-draft-override-tensor", "mmproj-device")


@dataclass(frozen=True)
class Cards:
    count: int
    devices: tuple[str, ...]
    """A spec's selectors. None are needed where the host's cards are alike."""
    is_vulkan: bool
    flags: dict[str, FlagValue]
    remarks: tuple[Remark, ...]


def cards_of(
    flags: dict[str, FlagValue], env: Mapping[str, str], given: int | None, host: Sequence[Device]
) -> Cards:
    """`given` is how many cards a container gets."""
    settings = settings_of(flags)
    named = [name for text in values_of(settings.get("device")) for name in text.split(",")]
    limits = [*(_count(env[name]) for name in VISIBLE_CARDS if name in env), given]
    visible = min((limit for limit in limits if limit is not None), default=None)
    text = " ".join(text for name in _NAME_CARDS for text in values_of(settings.get(name)))
    is_vulkan = "Vulkan" in f"{named} {text}" or "GGML_VK_VISIBLE_DEVICES" in env
    if named == ["none"] or visible == 0:
        remark = Remark("assumed", "the CPU", "the command gives the server no card")
        return Cards(1, ("cpu",), False, flags, (remark,))

    remarks = []
    needless: dict[str, str] = {}
    gpus = [device for device in host if device.backend != "cpu"]
    memory = Counter[str]()
    for gpu in gpus:
        memory[gpu.model] += gpu.vram_bytes or 0
    model = memory.most_common(1)[0][0] if gpus else None
    alike = sum(gpu.model == model for gpu in gpus)
    if "rpc" in settings:
        needless["tensor-split"] = "it counts the cards of other hosts"
        named = [name for name in named if not name.startswith("RPC")]
    shares = re.findall(r"[^,/]+", str(settings.get("tensor-split", ""))) * (not needless)
    main = str(settings.get("main-gpu", 0))
    if settings.get("split-mode") == "none":
        count = 1
        at = int(main) if re.fullmatch(r"[0-9]{1,2}", main) else 0
        of_rules = [card[0] for card in _CARD.finditer(text) if int(card[1]) == at]
        named = named[at : at + 1] or of_rules[:1] or [f"card {at}"]
        needless |= dict.fromkeys(("main-gpu", "tensor-split"), "the model is on one card")
    elif named:
        count = len(named)
    else:
        indices = [*_CARD.findall(text), *([main] if main.isdecimal() else [])]
        least = max((int(index) + 1 for index in indices), default=1)
        count = max(least, len(shares) or visible or alike)
        count = min(count, visible or count)
        if not (shares or visible) and alike > 1:
            for name in env.keys() & VISIBLE_CARDS:
                require_known(env[name])
            why = "the command names none, so llama.cpp uses all of this host's"
            remarks.append(Remark("assumed", f"{count} cards", why))
    if count > alike > 0:
        why = f"a config runs on cards of one model, and this host has {alike} of {model}"
        remarks.append(Remark("assumed", f"another host for {count} cards", why))
    devices = (model,) if model and len(memory) > 1 else ()
    if devices:
        why = "this host's cards differ, and a config runs on one model. Check `devices`"
        remarks.append(Remark("assumed", f"{model}", why))

    kept: dict[str, FlagValue] = {}
    for name, value in flags.items():
        setting = setting_of(name)[0]
        if setting in needless:
            remarks.append(Remark("left_out", name, needless[setting]))
            continue
        kept[name] = _renumbered(value, named) if setting in _NAME_CARDS else value
        if kept[name] != value:
            remarks.append(Remark("changed", name, "a trial's cards are numbered from 0"))
    return Cards(count, devices, is_vulkan, kept, tuple(remarks))


def _count(listed: str) -> int | None:
    if "*" in listed or listed.endswith(("gpu", "all")) or unknown_in(listed) is not None:
        return None
    return 0 if listed.strip() in ("", "-1") else len(re.findall(r"[^,; ]+", listed))


def _renumbered(value: FlagValue, named: list[str]) -> FlagValue:
    def own(card: re.Match[str]) -> str:
        if not named:
            return card[0]
        if card[0] not in named:
            raise InputError(
                f"The command puts something on {card[0]}, but the model on {', '.join(named)} "
                "alone, and a trial gets only the model's cards. Name one of those."
            )
        return f"{card[0].removesuffix(card[1])}{named.index(card[0])}"

    if isinstance(value, tuple):
        return tuple(_CARD.sub(own, text) for text in value)
    return _CARD.sub(own, value) if isinstance(value, str) else value
