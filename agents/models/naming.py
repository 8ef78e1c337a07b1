"""How a command's argument names a model."""

from agents.protocol.models import HUB_NAME, ModelRequest
from agents.system.folders import expand_home


def model_named(given: str) -> ModelRequest:
    """A path, OWNER/REPO:QUANT, or hf:OWNER/REPO[/FILE]."""
    if given.startswith("hf:"):
        parts = given.removeprefix("hf:").split("/")
        return ModelRequest(hf="/".join(parts[:2]), file="/".join(parts[2:]) or None)
    path = expand_home(given).absolute()
    is_on_hub = ":" in given and HUB_NAME.fullmatch(given) and not given.endswith(".gguf")
    if is_on_hub and not path.exists():
        return ModelRequest(hf=given)
    return ModelRequest(path=str(path))
