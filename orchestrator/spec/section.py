"""The base of every mapping in a spec."""

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    # A field's docstring is what an editor shows for it.
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True
    )

    def one_of(self, *keys: str) -> str:
        """Which of these keys is given; there must be exactly one."""
        given = [key for key in keys if getattr(self, key) is not None]
        if len(given) != 1:
            found = f"has {' and '.join(given)}, but " if given else ""
            raise ValueError(f"{found}needs exactly one of: {', '.join(keys)}.")
        return given[0]
