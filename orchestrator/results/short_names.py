"""Names for configs that stand side by side, cut down to what tells them apart."""

from collections.abc import Mapping
from itertools import takewhile


def short_names(models: Mapping[str, str | None]) -> dict[str, str]:
    """Given each config's model. A sweep's label for a model gives way to the model's own name."""
    shared, labels = shared_parts(models), _short_models(models)
    short = {
        name: "/".join(
            labels.get(model, part) if part.startswith("model=") else part
            for part in name.split("/")
            if part not in shared
        )
        for name, model in models.items()
    }
    is_clear = all(short.values()) and len(set(short.values())) == len(short)
    return short if is_clear else {name: name for name in models}


def shared_parts(models: Mapping[str, str | None]) -> list[str]:
    """What `short_names` leaves out, for a title. Nothing, if that is all of some name."""
    parts = [name.split("/") for name in models]
    shared = [part for own in parts[:1] for part in own if all(part in each for each in parts)]
    return shared if all(set(own) - set(shared) for own in parts) else []


def _short_models(models: Mapping[str, str | None]) -> dict[str | None, str]:
    """Without the ending that they share, such as -Instruct-Q8_0."""
    words = {model: model.split("-") for model in models.values() if model}
    if len(words) < 2:
        return {}
    from_the_end = zip(*map(reversed, words.values()), strict=False)
    ending = len(list(takewhile(lambda column: len(set(column)) == 1, from_the_end)))
    return {model: "-".join(own[: len(own) - ending]) or model for model, own in words.items()}
