"""Other ways to search a landscape. They know the memory edge too: placement counts from it."""

import math
import random
from collections.abc import Callable

from benchmarks.landscapes import Landscape, Settings

Trial = Callable[[Settings], float | None]
"""The measured speed; None if the trial failed."""

# One flag at a time keeps a change that measures this much faster.
LEAST_GAIN = 0.01


def tpe(landscape: Landscape, trial: Trial, trials: int, seed: str) -> Settings:
    """Optuna's TPE, from the start. The largest figure wins, and a failure counts as the worst."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    options = {key: _with_the_start(landscape, key) for key in landscape.dials}
    # It is told which knobs have an order, as the product is.
    ordered = {key for key, values in options.items() if all(map(_has_an_order, values))}

    def settings_of(indices: dict[str, int]) -> Settings:
        return {key: options[key][index] for key, index in indices.items()}

    def objective(asked: optuna.Trial) -> float:
        for key, values in options.items():
            if key in ordered:
                asked.suggest_int(key, 0, len(values) - 1)
            else:
                asked.suggest_categorical(key, range(len(values)))
        return trial(settings_of(asked.params)) or -math.inf

    sampler = optuna.samplers.TPESampler(seed=random.Random(seed).getrandbits(32))
    study = optuna.create_study(direction="maximize", sampler=sampler)
    study.enqueue_trial({key: options[key].index(x) for key, x in landscape.start.items()})
    study.optimize(objective, n_trials=trials)
    return settings_of(study.best_params)


def one_flag_at_a_time(landscape: Landscape, trial: Trial) -> Settings:
    """Tries each value of each knob in turn, and goes round again if that changed anything."""
    best, record = landscape.start, trial(landscape.start) or 0.0
    for _ in range(2):
        before = best
        for key in landscape.dials:
            held = best[key]
            for value in (x for x in _with_the_start(landscape, key) if x != held):
                speed = trial(turned := {**best, key: value})
                if speed and speed > record * (1 + LEAST_GAIN):
                    best, record = turned, speed
        if best == before:
            break
    return best


def _with_the_start(landscape: Landscape, key: str) -> list[str | None]:
    dial = landscape.dials[key]
    return list(dict.fromkeys([*dial.values, dial.start]))


def _has_an_order(value: str | None) -> bool:
    return value is not None and (value[0].isdigit() or value.startswith("edge"))
