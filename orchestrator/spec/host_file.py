"""What host.yaml holds beside the settings that an agent gets."""

from typing import Annotated, Literal, get_args

from pydantic import BeforeValidator, Field

from agents.protocol.host_settings import HostSettings
from agents.system.frozen import Frozen

Event = Literal["record", "regression", "finished"]


def _as_list(value: object) -> object:
    return [] if value is None else [value] if isinstance(value, str | dict) else value


def _as_mapping(value: object) -> object:
    return {"url": value} if isinstance(value, str) else value


class Address(Frozen):
    url: str = Field(repr=False)
    """Apprise's. It holds a password, so messages name its place in the file instead."""
    events: Annotated[tuple[Event, ...], BeforeValidator(_as_list), Field(min_length=1)] = get_args(
        Event
    )


class HostFile(HostSettings):
    notify: Annotated[
        tuple[Annotated[Address, BeforeValidator(_as_mapping)], ...], BeforeValidator(_as_list)
    ] = ()
