"""Results carry some values for their renderers that are no part of their JSON."""

from typing import Any, ClassVar

from pydantic import SerializationInfo, SerializerFunctionWrapHandler, model_serializer

from agents.system.frozen import Frozen


class PartlyListed(Frozen):
    """Only a `round_trip` dump, such as a head's answer, holds the `unlisted` fields."""

    unlisted: ClassVar[tuple[str, ...]]

    @model_serializer(mode="wrap")
    def _listed(self, dump: SerializerFunctionWrapHandler, info: SerializationInfo) -> Any:
        fields = dump(self)
        for name in () if info.round_trip else self.unlisted:
            fields.pop(name, None)
        return fields
