"""What an experiment was measured on, for a report's title and first line."""

from collections.abc import Iterable

from agents.protocol.builds import GitSource, PypiSource, Source, TreeSource
from agents.protocol.config import Prepared
from agents.system.short_hash import short_hash
from orchestrator.model import figures
from orchestrator.results.report_data import ReportData, Setup

# More than this many of a kind are counted in a title, and named in the line below it.
_MOST_IN_A_TITLE = 2


def subject_of(data: ReportData) -> str:
    """Such as "Qwen3-8B-Q4_K_M on NVIDIA L4, llama.cpp b6191 (f44f79317)"."""
    models, cards, versions = _parts(data)
    where = " on ".join(filter(None, (_few(models, "model"), _few(cards, "card"))))
    if len(versions) > _MOST_IN_A_TITLE:
        return f"{where}, {len(versions)} builds of llama.cpp"
    return f"{where}, llama.cpp {figures.listed(versions)}" if versions else where


def measured_on(data: ReportData) -> list[str]:
    """What the title has no room for."""
    models, cards, versions = _parts(data)
    parts = [setup.prepared for setup in data.setups if setup.prepared]
    counted = (models, cards, [f"llama.cpp {version}" for version in versions])
    return [
        *(name for names in counted if len(names) > _MOST_IN_A_TITLE for name in names),
        *_distinct(f"drafter {part.draft.label}" for part in parts if part.draft),
        *_distinct(_build(s.config.build.source, s.prepared) for s in data.setups if s.prepared),
    ]


def _build(source: Source, prepared: Prepared) -> str:
    within = f" of {source.project} {source.version}" if isinstance(source, PypiSource) else ""
    return f"{prepared.build.backend} build{within}"


def _parts(data: ReportData) -> tuple[list[str], list[str], list[str]]:
    prepared = [setup for setup in data.setups if setup.prepared]
    prepared = [setup for setup in prepared if setup.commands] or prepared
    # A config that crashed may have logged nothing, where another of its build did.
    said = {s.prepared.build.key: s.says_it_is for s in prepared if s.prepared and s.says_it_is}
    versions = _distinct(
        _version(s, said.get(s.prepared.build.key)) for s in prepared if s.prepared
    )
    if bisect := data.report.bisect:
        versions = [f"{short_hash(bisect.good)}..{short_hash(bisect.bad)}"]
    return (
        _distinct(_model(setup) for setup in prepared),
        _distinct(device.model for device in data.devices),
        versions,
    )


def _model(setup: Setup) -> str:
    assert setup.prepared
    label, kind = setup.prepared.model.label, setup.prepared.model.quantisation
    return f"{label} {kind}" if kind and kind.lower() not in label.lower() else label


def _version(setup: Setup, said: str | None) -> str:
    assert setup.prepared
    request, build = setup.config.build, setup.prepared.build
    source, commit = request.source, short_hash(build.commit or "")
    is_changed = bool(request.patches)
    match source:
        case GitSource():
            is_named = source.ref and not source.commit.startswith(source.ref)
            version = (
                f"{source.ref} ({short_hash(source.commit)})"
                if is_named
                else short_hash(source.commit)
            )
            is_changed |= bool(source.cherry_picks)
        case TreeSource():
            version = commit or f"snapshot {short_hash(source.sha256)}"
            is_changed |= bool(source.diff)
        case PypiSource():
            version = commit or said or f"of {source.project} {source.version}"
        case _:
            version = commit or said or f"of unknown version (SHA-256 {short_hash(source.sha256)})"
    return version + " patched" * is_changed


def _few(names: list[str], kind: str) -> str:
    if len(names) > _MOST_IN_A_TITLE:
        return figures.counted(len(names), kind)
    return " and ".join(names)


def _distinct(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))
