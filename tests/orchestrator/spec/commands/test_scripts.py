"""A script's value is the one that bash gives it, or is asked for."""

import subprocess

import pytest

from agents.system.errors import InputError
from orchestrator.spec.commands.setup import read_setup

START = 'llama-server -m /m/a.gguf --alias "$N"'


@pytest.mark.parametrize(
    "script",
    [
        "N=1; big() { N=2; }; RUN",
        "N=1; function big {\n N=2\n}\nbig; RUN",
        "N=1; big ()\n{\n if true; then { A=1; }; fi; N=2\n}\nRUN",
        "N=1; big() ( N=2 ); big; RUN",
        "N=1; big() { local N=2; }; big; RUN",
        "start() { RUN; }; N=2; start",
        "start() { local N=$1; RUN; }; N=1; start 2",
        "start() { RUN; }; N=1; N=2 start",
        "N=1; big() { N=2; }; case big in\n a|big) RUN;;\nesac",
        "case a in a) A=1;; esac; N=2; RUN",
        "N=1; ( N=2; cd / )\nRUN",
        "true && (A=1)\nN=2; RUN",
        "N=1; { N=2; }; RUN",
        "N=1; true && N=2 && RUN",
        "export A=1 && N=2\nRUN",
        'set -- a b c; set -- z "$@"; shift 2; N="$1 $*"; RUN',
        "set -- a; shift 2; set -euo pipefail; N=$1; RUN",
        "N=$((32*1024)); RUN",
        "A=3; N=$(( (A + $A) * 2**4 / 5 % 7 << 1 )); RUN",
        "N=1; ((N > 0)); RUN",
    ],
)
def test_a_value_is_the_one_that_bash_gives(script):
    meant = subprocess.check_output(["/bin/bash", "-c", script.replace("RUN", 'printf %s "$N"')])
    assert read_setup(script.replace("RUN", START)).flags["alias"] == meant.decode()


@pytest.mark.parametrize(
    "change",
    [
        *("command -v nvidia-smi >/dev/null && N=2", "probe || N=2", "probe && { A=1; N=2; }"),
        *("probe && A=1 || N=2", "A=$(probe) && N=2", "probe && unset N", "probe | { N=2; }"),
        *("N=2 &", "let N=N*2", "((N++))", "(( N += 2 ))", ": $((N=2))", "N[0]=2", "eval N=2"),
        *("printf -v N %d 2", "declare -i N=1+1", "for i in 1 2; do N=1$N; done", ". ./opts.sh"),
        *("while probe; do N=2; done", "for ((N=0; N<2; N++)); do :; done", "N=$((010))"),
        *("f() { probe || return; N=2; }; f", "f() { N=2; }; probe && f", "f() { N=2; }; $WHAT"),
        *("set -- $(probe) 2; N=$2", "set -- 1 2; probe && shift; N=$1"),
    ],
)
def test_a_value_that_may_have_changed_is_asked_for(change, tmp_path):
    (tmp_path / "opts.sh").write_text("echo loading\nN=2\n")
    with pytest.raises(InputError, match="Write the value out"):
        read_setup(f"N=1\n{change}\n{START}")


@pytest.mark.parametrize(
    "script",
    [
        "set N=1\nif exist a set N=2",
        "set N=1\nif exist a (\n set N=2\n)",
        "set N=1\nset /a N=N*2",
        "set N=1\nif exist a goto run\nset N=2\n:run",
        "$N = 1\nif ($a) { $N = 2 }",
        "$N = 1\nif ($a) {\n $N = 2\n}",
        "$N = 1\n$N *= 2",
    ],
)
def test_so_is_one_on_windows(script):
    with pytest.raises(InputError, match=r"uses \$N"):
        read_setup(f"{script}\nllama-server.exe -m a.gguf -c {'$N' if '$' in script else '%N%'}")


@pytest.mark.parametrize("move", ["if [ -d /a ]; then cd /a; fi", "probe && cd /a", "cd -", "popd"])
def test_a_folder_that_may_have_changed_is_asked_for_where_it_matters(move):
    assert read_setup(f"{move}\n/o/llama-server -m /m/a.gguf").model.path == "/m/a.gguf"
    with pytest.raises(InputError, match="uses the current folder"):
        read_setup(f"{move}\n/o/llama-server -m a.gguf")


def test_a_function_that_is_never_called_is_read_if_nothing_else_starts_a_server():
    assert read_setup(f"llm() {{ {START}; llm; }}\nN=2").flags == {"alias": "2"}


@pytest.mark.parametrize("gap", [" \\\n# -ctk q8_0 \\\n ", " \\ \n", " \\ # why\n", "\n"])
def test_a_command_that_a_shell_would_cut_short_is_read_whole_and_that_is_said(gap):
    setup = read_setup(f"llama-server -m a.gguf \\\n -c 4096{gap}-ngl 99")
    assert setup.flags == {"c": "4096", "ngl": "99"}
    assert [x.subject for x in setup.remarks if "goes on" in x.subject] == [
        "that the command goes on at -ngl"
    ]
