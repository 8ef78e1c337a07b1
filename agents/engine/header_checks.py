"""Why a config can't run, as far as headers tell. No program is started, so `plan` asks too."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from agents.models.compatibility import (
    can_only_draft,
    drafter_kind,
    drafter_problems,
    mtp_problem,
    needs_a_drafter,
)
from agents.models.header import Header
from agents.models.libllama import build_knows_architecture
from agents.protocol.config import Config
from agents.protocol.devices import Device
from agents.protocol.flags import settings_of
from agents.protocol.speculation import speculation_types


def header_problems(
    config: Config, model: Header | None, drafter: Header | None, bin_folder: Path | None
) -> Iterator[str]:
    """None stands for a part that is not at hand, and nothing is said of it."""
    for role, header in (("model", model), ("drafter", drafter)):
        name = header and header.architecture
        if name and bin_folder and build_knows_architecture(bin_folder, name) is False:
            yield (
                f'This build does not know the {role}\'s architecture, "{name}". Use the fork or '
                "release that the file was made for."
            )
    if model and can_only_draft(model):
        yield f"{model.path.name} can only draft for another model. Name it as `draft`."
    types = speculation_types(config)
    if config.draft:
        if model and drafter:
            yield from drafter_problems(model, drafter, types)
        if _leaves_drafter_idle(config, drafter):
            wanted = f"draft-{drafter_kind(drafter)}" if drafter else "the drafter's type"
            yield (
                f"It names a drafter that its spec-type would never use. Add {wanted} to "
                "spec-type, or set draft: null."
            )
    elif model and "draft-mtp" in types and (problem := mtp_problem(model)):
        yield problem
    elif needy := [name for name in types if needs_a_drafter(name)]:
        yield f"spec-type {needy[0]} needs a drafter. Name one with `draft:`."


def too_few_cards(config: Config, cards: Sequence[Device]) -> str | None:
    """The cards are one host's, of one model."""
    if config.cards <= len(cards):
        return None
    has = f"{cards[0].host} has {len(cards)} {cards[0].model}"
    return f"It asks for {config.cards} cards, and {has}. Lower cards."


def _leaves_drafter_idle(config: Config, drafter: Header | None) -> bool:
    types = speculation_types(config)
    if "spec-type" in settings_of(config.flags):
        return not any("draft-" in name for name in types)
    # Beside spec-default, llama.cpp no longer tells these kinds from their files.
    return bool(types and drafter and drafter_kind(drafter) in ("mtp", "dflash"))
