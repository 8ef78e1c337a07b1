"""What a spec takes from the records that its configs start `from`."""

from collections.abc import Callable

from agents.protocol.builds import BuildRequest
from agents.protocol.config import Point
from agents.protocol.models import ModelRequest
from agents.system.errors import InputError
from orchestrator.model.plan import BuildLayer, FoundRecord, Layer, PointOrigin
from orchestrator.spec.config_section import Start
from orchestrator.spec.document import Document, Location

FindRecord = Callable[[str], FoundRecord | str]
"""The record that goes by a name, or why there is none yet."""


def no_records(wanted: str) -> str:
    return "There are no records yet. Run the spec that sets this one first."


class Starts:
    """A record's build and models join the plan's own, under the record's name."""

    def __init__(self, document: Document, find_record: FindRecord) -> None:
        self._document = document
        self._find_record = find_record
        self._layers: dict[str, Layer] = {}
        self.builds: dict[str, BuildLayer] = {}
        self.models: dict[str, ModelRequest] = {}
        self.points: dict[str, Point] = {}
        self.origins: dict[str, PointOrigin] = {}
        self.cards: dict[str, None] = {}
        self.unresolved: dict[str, str] = {}
        """By the name that stands in for the record: why it was not found, and where."""

    def layer(self, start: Start, location: Location, selector: str | None) -> Layer:
        if start.record not in self._layers:
            self._layers[start.record] = self._find(start.record, location)
        return self._layers[start.record].model_copy(update={"selector": selector})

    def _find(self, wanted: str, location: Location) -> Layer:
        # Only now: it loads the store.

        try:
            found = self._find_record(wanted)
        except InputError as error:
            raise self._document.error(location, str(error)) from None
        if isinstance(found, str):
            name, why = f'record "{wanted}"', str(self._document.error(location, found))
            self.unresolved[name] = why
            self.builds[name] = BuildLayer(unavailable=why, from_record=True)
            self.models[name] = ModelRequest()
            return Layer(starts_over=True, build=name, model=name)
        config, name = found.record.config, f"record {found.record.id}"
        self.builds[name] = _build_layer(config.build)
        self.models[name] = config.model
        if config.draft:
            self.models[f"{name}'s drafter"] = config.draft
        self.points[found.record.lane] = found.point
        self.origins[found.point.name] = found.origin
        self.cards[found.record.card] = None
        return Layer(
            starts_over=True,
            record=found.record,
            build=name,
            model=name,
            draft=config.draft and f"{name}'s drafter",
            flags=dict(config.flags),
            env=dict(config.env),
            cards=config.cards,
            keep_history=config.keep_history,
        )


def _build_layer(request: BuildRequest) -> BuildLayer:
    return BuildLayer(**dict(request), from_record=True)
