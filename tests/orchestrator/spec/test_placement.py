"""The order of `-ot` and its shorthands, from the spec to the command and the fingerprint."""

import shlex
from pathlib import Path

import pytest

from agents.engine.command import server_arguments
from agents.engine.dialect import Dialect
from agents.protocol.builds import source_identity
from agents.system.errors import InputError
from orchestrator.model.lanes import fingerprint_of
from orchestrator.spec.commands.setup import read_setup
from orchestrator.spec.document import Document
from orchestrator.spec.load import expand
from orchestrator.spec.starter import spec_of
from orchestrator.spec.writing import as_typed, as_yaml, quoted
from tests.support.samples import config, prepared

DIALECT = Dialect.from_help(
    "-m FILE\n--host HOST\n--port PORT\n-ot RULES\n-cmoe\n-ncmoe N\n-ncffn N\n-otd RULES\n-cmoed\n"
)
HEAD = "builds: {main: {bin: bin}}\nmodels: {m: {path: m}}\n"


def settled(text, workload="{suite: mixed}"):
    text = text if "workloads" in text else f"{HEAD}{text}\nworkloads: {{w: {workload}}}"
    plan = expand(Document.parse(Path("/lab/s.yaml"), text)).plan
    return [each.settle(None).flags for each in plan.configs]


def typed(line):
    [flags] = settled(f"base:\n  flags: {line}")
    return flags


def command(flags):
    return shlex.join(server_arguments(config(flags=flags), prepared(), DIALECT, (), 2048)[3:-4])


def fingerprint(flags):
    own = config(flags=flags)
    return fingerprint_of(own, prepared(), source_identity(own.build))


ORDERS = [
    "-ot a=CUDA0 -cmoe -ot b=CUDA0",
    "-ot a=CUDA0 -ot b=CUDA0 -cmoe",
    "-cmoe -ot a=CUDA0 -ot b=CUDA0",
    "-ot b=CUDA0 -cmoe -ot a=CUDA0",
    "-ncffn 2 -ot a=CUDA0 -ncmoe 9",
    "-ncmoe 9 -ot a=CUDA0 -ncffn 2",
    "-ot a=CUDA0 -ncffn 2 -ncmoe 9 -ot b=CPU,c=CUDA0",
    "-cmoe -ot a=CUDA0 -ncmoe 9 -ot b=CUDA0 -ncffn 2",
    "-otd a=CUDA0 -cmoed -otd b=CUDA0",
]


@pytest.mark.parametrize("line", ORDERS)
def test_the_order_as_typed_survives_init_and_an_exported_spec(line, tmp_path):
    flags = typed(line)
    [exported] = settled(as_yaml(quoted({"base": {"flags": as_typed(flags)}})))
    started = settled(spec_of(read_setup(f"-m m.gguf {line}"), tmp_path / "s.yaml"))[0]
    assert [command(each) for each in (flags, exported, started)] == [line] * 3
    assert fingerprint(flags) == fingerprint(exported) == fingerprint(started)


def test_orders_that_place_tensors_differently_have_different_fingerprints():
    assert len({fingerprint(typed(line)) for line in ORDERS}) == len(ORDERS)


@pytest.mark.parametrize(
    ("line", "as_released"),
    [
        ("-ot a=CUDA0 -cmoe", {"ot": "a=CUDA0", "cmoe": True}),
        ("-cmoe -ot a=CPU", {"cmoe": True, "ot": "a=CPU"}),
        ("-ncmoe 0 -ot a=CUDA0", {"ncmoe": "0", "ot": "a=CUDA0"}),
        ("-ot a=CUDA0 -cmoe -ot b=CPU", {"ot": ("a=CUDA0", "b=CPU"), "cmoe": True}),
    ],
)
def test_an_order_with_the_effect_of_the_usual_one_keeps_its_fingerprint(line, as_released):
    assert fingerprint(typed(line)) == fingerprint(as_released)


def test_a_stored_config_keeps_its_fingerprint_and_its_command():
    stored = {"cmoe": True, "ot": "a=CUDA0"}
    # The hash is the one that the first release gave it.
    assert (fingerprint(stored), command(stored)) == ("83d77b33fb26ad02", "-cmoe -ot a=CUDA0")


@pytest.mark.parametrize(
    ("base", "sweep", "commands"),
    [
        ("-ncmoe 1 -ot a=CUDA0", "ncmoe: [2]", ["-ncmoe 2 -ot a=CUDA0"]),
        ("-ot a=CUDA0 -ncmoe 1", "ot: [b=CUDA0]", ["-ot b=CUDA0 -ncmoe 1"]),
        ("-ncmoe 1 -ot a=CUDA0", "ot: [b=CUDA0, null]", ["-ncmoe 1 -ot b=CUDA0", "-ncmoe 1"]),
        (
            "{ot: [a=CUDA0, ncmoe, b=CUDA0]}",
            "n-cpu-moe: [2, null]",
            ["-ot a=CUDA0 -ncmoe 2 -ot b=CUDA0", "-ot a=CUDA0 -ot b=CUDA0"],
        ),
        (
            "{ot: [cpu-moe, b=CUDA0]}",
            "ncffn: [2]",
            ["-cmoe -ot b=CUDA0 -ncffn 2"],
        ),
    ],
)
def test_a_swept_value_takes_the_place_of_the_one_that_it_replaces(base, sweep, commands):
    swept = settled(f"base: {{flags: {base}, sweep: {{{sweep}}}}}")
    assert list(map(command, swept)) == commands


def test_a_count_that_is_given_twice_moves_the_layers_of_the_larger():
    assert typed("-ncmoe 9 -ncmoe 4") == typed("-ncmoe 4 -ncmoe 9") == {"ncmoe": "9"}
    with pytest.raises(InputError, match="on both sides of a rule"):
        typed("-ncmoe 4 -ot a=CUDA0 -ncmoe 9")


def test_llama_bench_takes_either_order():
    for flags in ("-ot a=CUDA0 -ncmoe 4", "-ncmoe 4 -ot a=CUDA0"):
        assert settled(f"base: {{flags: {flags}}}", "{llama_bench: on}")
