"""A file beside each build says what it is made from. Its time is the build's last use."""

from contextlib import suppress
from pathlib import Path

from agents.builds.request import BuildRequest
from agents.cached import tags


def label_path(build_folder: Path) -> Path:
    return build_folder.with_suffix(".label")


def note_use(build_folder: Path, request: BuildRequest) -> None:
    label = label_path(build_folder)
    source = request.source
    text = f"{tags.of_recipe(request)} {tags.of_any_build(source)} {tags.of_source(source)}\n"
    # A full or read-only cache can still serve the builds that it has.
    with suppress(OSError):
        if label.exists() and label.read_text() == text:
            label.touch()
        else:
            label.parent.mkdir(parents=True, exist_ok=True)
            label.write_text(text)


def read_label(build_folder: Path) -> tuple[frozenset[str], frozenset[str]]:
    """The tags of the build itself, and those of what it is compiled from."""
    with suppress(OSError, ValueError):
        recipe, any_build, source = label_path(build_folder).read_text().split()
        return frozenset({recipe, any_build}), frozenset({source})
    return frozenset({tags.UNLABELLED_BUILD}), frozenset()
