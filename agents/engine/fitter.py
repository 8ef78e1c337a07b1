"""Questions to llama-fit-params, which lays a model out as the server would and loads nothing."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from agents.engine.dialect import Dialect
from agents.protocol.config import FlagValue
from agents.protocol.flags import setting_of
from agents.protocol.tensor_placement import spelled_out
from agents.system.errors import PaddockError

HOST = "Host"
# Its log may begin in the middle of a line, and the answer with it.
_PLACEMENT = re.compile(r'-c \d+ -ngl (-?\d+)(?: -ts ([\d,]+))?(?: -ot "([^"\n]+)")?$', re.M)
_SHARE = re.compile(r"^(\S+) (\d+) (\d+) (\d+) $", re.M)


@dataclass(frozen=True)
class Share:
    """What one device, or the host, would hold."""

    weights_bytes: int
    cache_bytes: int
    compute_bytes: int


@dataclass(frozen=True)
class Fitter:
    dialect: Dialect
    ask: Callable[[Sequence[str]], str]

    def placement(self, flags: Mapping[str, FlagValue]) -> dict[str, FlagValue]:
        """Empty if all of the model fits."""
        if not (found := _PLACEMENT.search(self._answer(flags))):
            raise PaddockError("llama-fit-params printed no placement.")
        names = ("n-gpu-layers", "tensor-split", "override-tensor")
        chosen = zip(names, found.groups(), strict=True)
        return {name: value for name, value in chosen if value not in (None, "-1")}

    def shares(self, flags: Mapping[str, FlagValue]) -> dict[str, Share]:
        """By device. Empty from the first releases, which could not say."""
        if not self.dialect.has("fit-print"):
            return {}
        rows = _SHARE.findall(self._answer({**flags, "fit-print": True}))
        return {name: Share(*(int(mib) << 20 for mib in sizes)) for name, *sizes in rows}

    def _answer(self, flags: Mapping[str, FlagValue]) -> str:
        """It has none of the flags that are the server's alone."""
        known = (item for item in spelled_out(flags) if self.dialect.has(setting_of(item[0])[0]))
        return self.ask([word for item in known for word in self.dialect.render(*item)])
