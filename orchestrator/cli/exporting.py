"""`paddock export`: records, samples and the site, in other tools' formats."""

import re
import sys
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agents.system.errors import InputError
from orchestrator.cli import publishing
from orchestrator.cli.options import Experiment
from orchestrator.exchange.output import Output

if TYPE_CHECKING:
    from orchestrator.exchange.record_facts import RecordFacts
    from orchestrator.results.serving import Serving

export = typer.Typer(
    name="export",
    help="Write a record, raw samples or the site to files.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
Record = Annotated[
    list[str],
    typer.Argument(
        metavar="RECORD", help="The start of a record's or a lane's id, or words of its lane."
    ),
]
File = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        metavar="FILE",
        help="By default, or with -, it is printed.",
        callback=lambda path: None if path == Path("-") else path,
    ),
]
Force = Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")]
Host = Annotated[str | None, typer.Option(help="To listen on. Default: 127.0.0.1.")]
Port = Annotated[
    int | None, typer.Option(min=0, max=65535, help="Default: what you gave `tune`, or 8080.")
]
Exact = Annotated[
    bool, typer.Option("--exact", help="Keep what only measuring needs, as in the trial.")
]
Name = Annotated[
    str | None, typer.Option(help="The name that clients ask for. By default the model's.")
]
Public = Annotated[bool, typer.Option("--public", help="Leave out home folders and user names.")]


def deliver(output: Output, path: Path | None, *, force: bool) -> None:
    from agents.system.file_changes import change_files
    from orchestrator.render.terminal.page import Page, inert

    remarks = Page(stderr=True)
    if path is None:
        if output.beside:
            raise InputError(
                f"This needs files beside it ({', '.join(output.beside)}). Give --output FILE."
            )
        if sys.stdout.isatty():
            sys.stdout.write(inert(output.text.replace("\r\n", "\n")).plain)
        else:
            # Whatever the locale: a replaced character would be another path or prompt.
            sys.stdout.buffer.write(output.text.encode(errors="replace"))
        sys.stdout.flush()
    else:
        texts = {path.parent / name: text for name, text in output.beside.items()}
        files = {file: text.encode(errors="replace") for file, text in texts.items()}
        files[path] = output.text.encode(errors="replace")
        for file, content in files.items():
            if file.is_dir():
                raise InputError(f"{file} is a folder. Give --output the name of a file.")
            if file.is_file() and not force and file.read_bytes() != content:
                raise InputError(f"{file} exists. Choose another name, or add --force.")
        change_files(files.items())
        remarks.line(f"Wrote {', '.join(map(str, reversed(files)))}.")
    for note in output.notes:
        remarks.line(note)


class SampleFormat(StrEnum):
    csv = "csv"
    jsonl = "jsonl"


@export.command()
def command(
    record: Record,
    host: Host = None,
    port: Port = None,
    exact: Exact = False,
    public: Public = False,
    file: File = None,
    force: Force = False,
) -> None:
    """The llama-server command line of a record."""
    from orchestrator import api
    from orchestrator.exchange.serving import serving_notes

    facts = _facts(record)
    # The build is read for its flags, which takes its true path.
    serving = _listening(facts, host, port, exact=exact, public=public)
    if public:
        facts, serving = api.in_public((facts, serving))
    notes = _notes(facts, serving_notes(facts, serving))
    deliver(Output(serving.line + "\n", notes), file, force=force)


@export.command()
def systemd(
    record: Record,
    host: Host = None,
    port: Port = None,
    exact: Exact = False,
    file: File = None,
    force: Force = False,
) -> None:
    """A systemd service that serves a record."""
    from orchestrator.exchange.serving import serving_notes
    from orchestrator.exchange.writers.systemd import systemd_unit

    facts = _facts(record)
    serving = _listening(facts, host, port, exact=exact)
    text = systemd_unit(serving, facts.in_words)
    deliver(Output(text, _notes(facts, serving_notes(facts, serving))), file, force=force)


@export.command("llama-swap")
def llama_swap(
    record: Record, name: Name = None, exact: Exact = False, file: File = None, force: Force = False
) -> None:
    """A llama-swap entry that serves a record."""
    from orchestrator.exchange.serving import as_tuned, serving_notes, serving_of
    from orchestrator.exchange.writers.llama_swap import (
        ITS_OWN,
        PORT,
        health_timeout_s,
        llama_swap_entry,
    )

    facts = _facts(record)
    serving = serving_of(facts, "--host", "127.0.0.1", "--port", PORT, exact=exact)
    serving = as_tuned(serving, None if exact else facts.tuned, but=ITS_OWN)
    model, draft = facts.prepared.model, facts.prepared.draft
    size_bytes = model.size_bytes + (draft.size_bytes if draft else 0)
    timeout_s = health_timeout_s(facts.load_s, size_bytes)
    text = llama_swap_entry(serving, name or model.label, facts.in_words, timeout_s)
    timeout = "healthCheckTimeout holds for all models: if your file has one, keep the larger."
    notes = _notes(facts, [*serving_notes(facts, serving), timeout])
    deliver(Output(text, notes), file, force=force)


@export.command()
def preset(
    record: Record, name: Name = None, exact: Exact = False, file: File = None, force: Force = False
) -> None:
    """A section of llama.cpp's models.ini that serves a record."""
    from orchestrator.exchange.serving import as_tuned, serving_notes, serving_of
    from orchestrator.exchange.writers.preset import preset_output

    facts = _facts(record)
    serving = as_tuned(serving_of(facts, exact=exact), None if exact else facts.tuned)
    parts = facts.parts_now or facts.prepared
    output = preset_output(serving, parts.build, name or parts.model.label, facts.in_words, file)
    notes = _notes(facts, [*serving_notes(facts, serving), *output.notes])
    deliver(Output(output.text, notes), file, force=force)


@export.command()
def spec(
    wanted: Annotated[
        list[str],
        typer.Argument(metavar="RECORD|ID", help="A record, or the id of an imported figure."),
    ],
    model: Annotated[
        Path | None, typer.Option(metavar="GGUF", help="For an imported figure: its model, here.")
    ] = None,
    bin_folder: Annotated[
        Path | None,
        typer.Option(
            "--bin", metavar="DIR", help="For an imported figure: a ready build to prove it with."
        ),
    ] = None,
    public: Public = False,
    file: File = None,
    force: Force = False,
) -> None:
    """A spec to reproduce a record or prove an imported figure."""
    from orchestrator import api
    from orchestrator.exchange.writers.proof_spec import proof_spec
    from orchestrator.exchange.writers.record_spec import record_spec
    from orchestrator.results.redaction import redacted, redacted_spec

    # Three digits, so that the i7 of a processor's name stays a word of a lane.
    if len(wanted) == 1 and re.fullmatch(r"i[0-9a-f]{3,}", wanted[0]):
        output = proof_spec(*api.imported_measurement(wanted[0]), model, bin_folder)
        if public:
            output = Output(redacted_spec(output.text), redacted(output.notes, output.text))
        deliver(output, file, force=force)
        return
    if model or bin_folder:
        raise InputError("--model and --bin are for imported figures. A record names its own.")
    own = _facts(wanted)
    facts = _facts(wanted, public=True) if public else own
    output = record_spec(facts)
    notes = _notes(facts, output.notes)
    if (facts.point, facts.record.recipe.build.patches) != (
        own.point,
        own.record.recipe.build.patches,
    ):
        notes += ("--public changed a prompt or a patch, and with it the lane or the fingerprint.",)
    deliver(Output(output.text, notes, output.beside), file, force=force)


@export.command()
def localmaxxing(
    record: Record,
    hf_id: Annotated[
        str | None,
        typer.Option(metavar="OWNER/NAME", help="The model's repository. By default the spec's."),
    ] = None,
    file: File = None,
    force: Force = False,
) -> None:
    """A record as a LocalMaxxing payload. Nothing is submitted."""
    from orchestrator.exchange.writers.localmaxxing import localmaxxing_payload

    text = localmaxxing_payload(_facts(record), hf_id)
    advice = "Check it with `lmx speed-test dry-run FILE`: card and model names must be the site's."
    deliver(Output(text, (advice,)), file, force=force)


@export.command()
def samples(
    experiment: Experiment = None,
    form: Annotated[
        SampleFormat | None,
        typer.Option("--format", help="By default jsonl for a .jsonl file, else csv."),
    ] = None,
    file: File = None,
    force: Force = False,
) -> None:
    """An experiment's raw samples, as CSV or JSONL."""
    from orchestrator import api
    from orchestrator.exchange.writers.samples import as_csv, as_jsonl

    as_lines = form == SampleFormat.jsonl if form else file and file.suffix.lower() == ".jsonl"
    measurements = api.raw_samples(experiment)
    notes = () if measurements else ("This experiment has no samples.",)
    deliver(Output((as_jsonl if as_lines else as_csv)(measurements), notes), file, force=force)


export.command()(publishing.site)


def _facts(words: list[str], public: bool = False) -> "RecordFacts":
    from orchestrator import api

    facts = api.record_facts(" ".join(words))
    return api.in_public(facts) if public else facts


def _listening(
    facts: "RecordFacts", host: str | None, port: int | None, *, exact: bool, public: bool = False
) -> "Serving":
    from orchestrator.exchange.serving import DEFAULT_ADDRESS, as_tuned, serving_of

    given = {name: str(x) for name, x in (("host", host), ("port", port)) if x is not None}
    serving = serving_of(facts, *DEFAULT_ADDRESS, exact=exact, public=public)
    serving = as_tuned(serving, None if exact or public else facts.tuned, but=given)
    return serving.with_words(*(word for name, x in given.items() for word in (f"--{name}", x)))


def _notes(facts: "RecordFacts", own: Iterable[str]) -> tuple[str, ...]:
    from agents.system.secrecy import SECRET

    notes = [f"{facts.in_words}.", *own]
    if facts.record.state != "current":
        notes.append(f"This record is {facts.record.state}: it does not hold its lane.")
    if SECRET in facts.record.recipe.model_dump_json() + "".join(facts.env.values()):
        notes.append(f"Its secrets read {SECRET}. Put your own in before you run it.")
    return tuple(notes)
