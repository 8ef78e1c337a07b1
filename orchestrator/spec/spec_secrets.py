"""The secrets of a spec: in its text, and in the names of the configs that sweep them."""

from collections.abc import Callable, Iterator

from agents.system.keyring import kept
from agents.system.secrecy import LEFT_OUT, Secrets, holds_secret, settings_in, without_known_forms
from orchestrator.model.plan import PlannedConfig
from orchestrator.spec.rewriting import Piece, YamlText


def text_without_secrets(
    text: str,
    secrets: Secrets | None = None,
    then: Callable[[str, str], str] = lambda text, setting: text,
) -> str:
    """Valid YAML still, with `then` applied to each value and comment."""
    pieces = YamlText(text)
    own = _secrets_of(pieces)

    def change(piece: Piece) -> str:
        new = piece.text
        for field, name in _settings(piece):
            new = own.hide(new, field, name)
        for known in (own, secrets or own):
            new = known.hide(new, "comment" if piece.is_comment else "")
        return then(without_known_forms(new), next((name for _, name in _settings(piece)), ""))

    return pieces.changed(change)


def text_with_marks(text: str) -> str:
    """For a spec that Paddock writes. On this machine it runs as it would with the values."""
    pieces = YamlText(text)
    secrets = _secrets_of(pieces)

    def change(piece: Piece) -> str:
        for field, name in _settings(piece):
            if (field == "env" or name.startswith("env.")) and holds_secret(name, piece.text):
                return kept(piece.text)
        return secrets.in_names(piece.text, lambda _, value: kept(value))

    return pieces.changed(change)


def with_discreet_names(configs: tuple[PlannedConfig, ...], text: str) -> tuple[PlannedConfig, ...]:
    """Numbered as in `text_without_secrets`, so that the stored spec gives the same names."""
    if not any(map(_swept_secrets, configs)):
        return configs
    secrets = _secrets_of(YamlText(text))
    secrets.learn_from([config.swept for config in configs], "swept")
    return tuple(
        config.model_copy(
            update={
                "name": secrets.in_names(config.name),
                "baseline": secrets.in_names(config.baseline),
                "swept": config.swept | {k: secrets.label(k, v) for k, v in _swept_secrets(config)},
            }
        )
        for config in configs
    )


def left_out_variables(configs: tuple[PlannedConfig, ...]) -> list[str]:
    """As a published spec has them."""
    given = (each for config in configs for layer in config.layers for each in layer.env.items())
    return list(dict.fromkeys(name for name, value in given if LEFT_OUT.fullmatch(value or "")))


def _swept_secrets(config: PlannedConfig) -> list[tuple[str, str]]:
    return [(k, v) for k, v in config.swept.items() if k.startswith("env.") and holds_secret(k, v)]


def _secrets_of(pieces: YamlText) -> Secrets:
    secrets = Secrets()
    # Swept values first, so that they are numbered from 1.
    named = [(field, name, piece.text) for piece in pieces for field, name in _settings(piece)]
    for field, name, text in sorted(named, key=lambda each: each[0] != "swept"):
        secrets.learn(name, text, field)
    # A setting that was commented out is a secret still.
    for piece in pieces:
        for setting in settings_in(piece.text) if piece.is_comment else ():
            secrets.learn(*setting)
    return secrets


def _settings(piece: Piece) -> Iterator[tuple[str, str]]:
    """The kind and the name of each setting that it is the value of."""
    for place in piece.places:
        if place[-1:] == ("flags",):
            yield "flags", ""
        elif len(place) > 2 and place[-2] in ("env", "cmake", "flags", "request", "sweep"):
            yield str(place[-2]).replace("sweep", "swept"), str(place[-1])
        elif "request" in place[2:]:
            yield "request", str(place[-1])
