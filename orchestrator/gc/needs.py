"""What a store needs of any host's cache."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from pydantic import BaseModel

from agents.builds.kept import kept_parts
from agents.models import hub_cache
from agents.protocol import cache_tags
from agents.protocol.builds import (
    ArchiveSource,
    BinSource,
    Build,
    BuildRequest,
    GitSource,
    PypiSource,
    TreeSource,
)
from agents.protocol.models import ModelRequest
from agents.system.frozen import Frozen
from orchestrator.store import usage, watches
from orchestrator.store.database import Transaction
from orchestrator.store.experiments import UNFINISHED

_Source = GitSource | TreeSource | ArchiveSource | PypiSource | BinSource


class Needs(Frozen):
    reasons: dict[str, str]
    """By tag, why it must stay."""
    known: frozenset[str]
    """The tags of all that any of its experiments has used."""


def needs(tx: Transaction, used_since: datetime) -> Needs:
    reasons: dict[str, str] = {}
    known: set[str] = set()

    def keep(found: Iterable[str], reason: str) -> None:
        for tag in found:
            reasons.setdefault(tag, reason)

    for record_id, config in usage.behind_records(tx):
        keep(_tags([config.config, config.prepared]), f"record {record_id} needs it")

    for watch in watches.live(tx):
        commits = watches.sources_in_use(tx, watch)
        used = {*_tags([watch.plan, commits]), *map(cache_tags.of_any_build, commits)}
        keep(used, f"the watch {watch.name} needs it")

    # A record holder that was brought in is in no plan, and a queued experiment has no configs.
    of_configs: dict[str, set[str]] = {}
    for experiment_id, config in usage.configs(tx):
        of_configs.setdefault(experiment_id, set()).update(_tags([config.config, config.prepared]))

    for experiment in usage.experiments(tx):
        used = {*_tags(experiment.plan), *of_configs.get(experiment.id, ())}
        known |= used
        sources = [part for part in _parts(experiment.plan) if isinstance(part, _Source)]
        used.update(map(cache_tags.of_any_build, sources))
        if experiment.state in UNFINISHED:
            keep(used, f"{experiment.id} is unfinished")
        elif (experiment.finished_at or experiment.submitted_at) > used_since:
            keep(used, f"{experiment.id} used it lately")
        elif experiment.state == "cancelled":
            keep(
                (tag for each in sources for tag in _of_source(each)),
                f"{experiment.id} can be resumed",
            )
    return Needs(reasons=reasons, known=frozenset(known))


def _tags(value: object) -> Iterator[str]:
    for part in _parts(value):
        if isinstance(part, _Source):
            yield from _of_source(part)
        elif isinstance(part, BuildRequest):
            yield cache_tags.of_recipe(part)
        elif isinstance(part, Build):
            yield cache_tags.of_build_key(part.key)
        elif isinstance(part, ModelRequest) and part.is_converted:
            yield cache_tags.of_model(hub_cache.file_names(part.repository, None)[0])
        elif isinstance(part, ModelRequest) and part.quant and (known := hub_cache.recall(part)):
            yield cache_tags.of_model(known.shards[0].path)
        elif isinstance(part, str) and ".gguf" in part.lower():
            # A hub file, a path that may lie in the cache, or a flag such as a.gguf:0.5,b.gguf:1.
            names = {part, *part.replace(":", ",").split(",")}
            yield from (
                cache_tags.of_model(name) for name in names if name.lower().endswith(".gguf")
            )


def _of_source(source: _Source) -> list[str]:
    return [
        cache_tags.of_source(source),
        *(cache_tags.of_content(part.key) for part in kept_parts(source)),
    ]


def _parts(value: object) -> Iterator[object]:
    """At any depth, so that a field added later can't be forgotten here."""
    yield value
    if isinstance(value, BaseModel):
        value = vars(value)
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for part in value:
            yield from _parts(part)
