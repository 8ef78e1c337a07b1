"""From what a config says to layers: names checked, paths made absolute, records found."""

from collections.abc import Mapping

from agents.protocol.config import FlagValue
from agents.protocol.flags import FILE_FLAGS, files_in, setting_of, values_of
from agents.system import keyring
from orchestrator.model.plan import Layer
from orchestrator.spec.config_section import (
    NAMED_PARTS,
    ConfigChanges,
    ConfigOverride,
    ConfigSpec,
)
from orchestrator.spec.document import Document, Location
from orchestrator.spec.flags import LAST_WINS, TypedFlags, why_left_out
from orchestrator.spec.spec import Spec
from orchestrator.spec.starts import FindRecord, Starts
from orchestrator.spec.validation import suggestion


class ConfigLayers:
    def __init__(self, spec: Spec, document: Document, find_record: FindRecord) -> None:
        self._spec = spec
        self._document = document
        self.starts = Starts(document, find_record)
        self.notes: list[str] = []
        self.files: dict[str, Location] = {}
        """The files that flags name, and where."""

    def of_config(self, config: ConfigSpec, location: Location) -> list[Layer]:
        parts: list[tuple[ConfigOverride, Location, str | None]] = [(config, location, None)]
        parts += [(part, (*location, "for", where), where) for where, part in config.for_.items()]
        # Records come first, so that the config's own changes are laid over any of them.
        return [
            self.starts.layer(part.from_, (*at, "from"), selector)
            for part, at, selector in parts
            if part.from_
        ] + [self.of_changes(*part) for part in parts]

    def of_changes(self, written: ConfigChanges, location: Location, selector: str | None) -> Layer:
        for part in NAMED_PARTS:
            self.check_name(part, getattr(written, part), (*location, part))
        return Layer(
            selector=selector,
            build=written.build,
            model=written.model,
            draft=written.draft,
            removes_draft="draft" in written.model_fields_set and written.draft is None,
            flags=self._flags(written.flags, (*location, "flags")),
            env=keyring.values_of(written.env),
            cards=written.cards,
            keep_history=written.keep_history,
        )

    def _flags(
        self, flags: Mapping[str, FlagValue | None], location: Location
    ) -> dict[str, FlagValue | None]:
        kept: dict[str, FlagValue | None] = {}
        for name, value in flags.items():
            if why := why_left_out(name):
                self.notes.append(f"{self._document.place((*location, name))}: left out: {why}.")
            elif setting_of(name)[0] in FILE_FLAGS and values_of(value):
                kept[name] = tuple(self._absolute(v, (*location, name)) for v in values_of(value))
            else:
                kept[name] = value
        for name in flags.overridden if isinstance(flags, TypedFlags) else ():
            self.notes.append(f"{self._document.place(location)}: {name}: {LAST_WINS}.")
        return kept

    def _absolute(self, value: str, location: Location) -> str:
        files = [(str(self._document.resolve(path)), scale) for path, scale in files_in(value)]
        self.files |= {path: location for path, _ in files}
        return ",".join(path + scale for path, scale in files)

    def check_name(self, part: str, name: str | None, location: Location) -> None:
        section = "builds" if part == "build" else "models"
        known = getattr(self._spec, section)
        if part == "build" and name and self._spec.compare and location[0] != "compare":
            raise self._document.error(location, "compare chooses the builds. Remove this key.")
        if name is not None and name not in known:
            message = f'there is no "{name}" under {section}. {suggestion(name, known)}'
            raise self._document.error(location, message)

    def of_swept(self, key: str, value: FlagValue | None, location: Location) -> Layer:
        text = value if isinstance(value, str) else None
        if key.startswith("env."):
            return Layer(env=keyring.values_of({key.removeprefix("env."): text}))
        if key not in NAMED_PARTS:
            return Layer(flags=self._flags({key: value}, location[:-1]))
        self.check_name(key, text, location)
        return Layer.model_validate({key: text, "removes_draft": text is None})
