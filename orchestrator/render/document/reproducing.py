"""How somebody with another machine and an empty store runs an experiment again."""

import shlex
from collections.abc import Iterator
from pathlib import PurePath

from agents.protocol.builds import ArchiveSource, BinSource, GitSource, TreeSource
from orchestrator.exchange.writers.standalone_spec import patch_files, standalone_spec
from orchestrator.model import figures
from orchestrator.render.blocks import Block, Listing, Sentences
from orchestrator.results.report_data import ReportData, Terms
from orchestrator.spec.rewriting import Piece, YamlText
from orchestrator.spec.writing import comment


def with_paddock(data: ReportData) -> list[Block]:
    file = PurePath(data.spec_path).name or "spec.yaml"
    patches = {name: text for text, name in patch_files(data.setups).items()}
    written = YamlText(data.spec_text).changed(_without_own_serving)
    if data.terms:
        specs, prompts = _standalone(data, data.terms)
    elif written.strip():
        specs, prompts = {file: YamlText(written).changed(_beside_the_spec)}, {}
    else:
        return [Listing(name, "diff", text, folded=True) for name, text in patches.items()]
    saved = figures.listed([*specs, *patches, *prompts], len(specs) + len(patches) + len(prompts))
    runs = " or ".join(f"`paddock run {shlex.quote(name)}`" for name in specs)
    together = " in one folder" * (len(specs) + len(patches) + len(prompts) > 1)
    said = [f"With Paddock {data.paddock_version}, save {saved}{together} and run {runs}."]
    blocks = [
        *(Listing(name, "yaml", text) for name, text in specs.items()),
        *(Listing(name, "diff", text, folded=True) for name, text in patches.items()),
        *(Listing(name, "yaml", text, folded=True) for name, text in prompts.items()),
    ]
    if data.terms and written.strip():
        blocks.append(Listing(f"As it was written: {file}", "yaml", written, folded=True))
    return [Sentences((*said, *_notes(data))), *blocks]


def _standalone(data: ReportData, terms: Terms) -> tuple[dict[str, str], dict[str, str]]:
    """A spec for each model of card, and their files of prompts."""
    cards = list(dict.fromkeys(setup.device for setup in data.setups if setup.points))
    specs: dict[str, str] = {}
    prompts: dict[str, str] = {}
    for at, card in enumerate(cards, 1):
        spec = standalone_spec(data, terms, card)
        name = f"reproduce-{at}.yaml" if len(cards) > 1 else "reproduce.yaml"
        specs[name] = comment(f"Experiment {data.report.id}, as it ran on {card}.") + spec.text
        prompts |= spec.beside
    return specs, prompts


def _without_own_serving(piece: Piece) -> str:
    """The author's address and key files, which no trial used."""
    return "" if ("search", "serve_with") in piece.places else piece.text


def _beside_the_spec(piece: Piece) -> str:
    """The reader saves the patches by their names alone."""
    if ("folder",) in piece.places:
        return "."
    is_patch = any(
        place[0] == "builds" and place[-1] == "patches" for place in piece.places if place
    )
    return PurePath(piece.text).name if is_patch else piece.text


def _notes(data: ReportData) -> Iterator[str]:
    sources = [setup.config.build.source for setup in data.setups]
    if data.terms:
        yield (
            "The spec spells out every config as it ran, with any record that it started from or "
            "had to beat, so it needs no earlier results."
        )
    elif any(
        isinstance(s, GitSource) and s.ref and not s.commit.startswith(s.ref) for s in sources
    ):
        yield "A branch moves on: to build the same code, give the commit above as its ref."
    paths = _paths_as_run(data) if data.terms else _paths_as_written(data.spec_text)
    if local := list(dict.fromkeys(filter(None, paths))):
        yield (
            f"These were on the author's machine: {figures.listed(local, len(local))}. Put the "
            "paths of your own in their place."
        )


def _paths_as_run(data: ReportData) -> Iterator[str | None]:
    """As a standalone spec has them."""
    for config in (setup.config for setup in data.setups):
        match config.build.source:
            case BinSource(path=path) | TreeSource(path=path):
                yield path
            case ArchiveSource(location=path) | GitSource(url=path) if path.startswith(("/", "~")):
                yield path
        yield from (model.path for model in (config.model, config.draft) if model)


def _paths_as_written(spec_text: str) -> Iterator[str]:
    """The spec may name a link, or a relative path, where the store has the file itself."""
    pieces = list(YamlText(spec_text))
    in_images = {at[:-1] for piece in pieces for at in piece.places if at[-1:] == ("image",)}
    for piece in pieces:
        parts = [at for at in piece.places if len(at) > 2 and at[0] in ("builds", "models")]
        kinds = {at[-1] for at in parts if at[-1] != "bin" or at[:-1] not in in_images}
        is_remote = ":" in piece.text.partition("/")[0]
        if kinds & {"bin", "path"} or (kinds & {"archive", "git"} and not is_remote):
            yield piece.text
        # Prompts in a list have the same place in a spec as the name of a file of them.
        keys = {place[2:] for place in piece.places if place[:1] == ("workloads",)}
        is_file = PurePath(piece.text).suffix[1:].isalnum() and " " not in piece.text
        if is_file and keys & {("prompts",), ("dataset",), ("dataset", "path")}:
            yield piece.text
