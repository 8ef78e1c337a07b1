"""Why a workload's `thinking` made no difference to the prompt."""

from agents.engine.dialect import Dialect
from agents.engine.failures import ServerFailure
from agents.models.header import header_of
from agents.protocol.config import Config, Prepared
from agents.protocol.flags import settings_of


def explain_no_thinking(config: Config, prepared: Prepared, dialect: Dialect) -> str:
    """A note where the template has no switch; a ServerFailure where the server ignores one."""
    # Builds gained --no-jinja when they began to use the model's template by default.
    by_default = dialect.handwritten or dialect.find("jinja", negated=True) is not None
    uses_template = settings_of(config.flags).get("jinja", by_default)
    template = header_of(prepared.model).text("tokenizer.chat_template") or ""
    if "enable_thinking" in template and not uses_template:
        raise ServerFailure(
            "bad_flag",
            "A workload sets thinking, which this server would ignore: it does not run the "
            "model's own chat template. Add the flag jinja: true.",
        )
    return "thinking: the chat template has no such switch, so on and off ask the same"
