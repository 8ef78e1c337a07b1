"""A key that a command gives its server may also be in a variable with an ordinary name."""

import re
from contextlib import suppress
from dataclasses import replace

from agents.protocol.flags import setting_of
from agents.system.secrecy import Secrets, holds_secret, is_secret
from orchestrator.spec.commands.launch import Launch, Remark
from orchestrator.spec.flags import TAKE_A_KEY, flags_given

_NAMED_AS_ONE = re.compile(r"(?i)KEYS?\d*|PASS|(\w+_)?PW")
# A shorter value, such as 1, is part of many a key by chance.
_SHORTEST_PART = 4


def without_keys(launch: Launch) -> Launch:
    """A variable that is plainly a secret stays, since a spec keeps those apart."""
    keys = [text for name, text in launch.env.items() if is_secret(name, text)]
    with suppress(ValueError):
        for name, values in flags_given(launch.arguments):
            if setting_of(name)[0] in TAKE_A_KEY:
                keys += values
    keys += [part for key in keys for part in key.split(",")]
    secrets = Secrets()
    for key in keys:
        secrets.learn("API_KEY", key)

    def holds_key(name: str, text: str) -> bool:
        is_part = any(text == key or (len(text) >= _SHORTEST_PART and text in key) for key in keys)
        is_key = is_part and is_secret("API_KEY", text)
        return bool(is_key or secrets.hide(text) != text or _NAMED_AS_ONE.fullmatch(name))

    lost = [
        name
        for name, text in launch.env.items()
        if not name.startswith(("LLAMA_ARG_", "GGML_")) and not name.endswith("_DEVICES")
        if not holds_secret(name, text) and holds_key(name, text)
    ]
    env = {name: text for name, text in launch.env.items() if name not in lost}
    why = "it holds a key, and a spec is stored with its results"
    return replace(launch, env=env).noting(*(Remark("left_out", name, why) for name in lost))
