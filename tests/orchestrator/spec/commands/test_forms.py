"""One server, in each of the forms that people post and save it in."""

import os
import subprocess
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agents.protocol.flags import settings_of
from agents.system.errors import InputError
from orchestrator.spec.commands.setup import read_setup

SERVER = "/opt/l/llama-server"
ARGUMENTS = r"-m /m/a.gguf -ngl 9 -ot 'blk\.(1|2)=CPU'"
LINE = f"{SERVER} {ARGUMENTS}"
MEANT = {"n-gpu-layers": "9", "override-tensor": r"blk\.(1|2)=CPU"}

FORMS = {
    "prompt": f"(venv) ada@box:~/l$ {LINE}\nload: it's loading (slowly\nmain: listening",
    "root's prompt": f"# {LINE}",
    "second prompt": f"$ {SERVER} \\\n> {ARGUMENTS}",
    "trimmings": f"\ufeff# mine\r\n{SERVER} \\ \r\n  {ARGUMENTS} 2>&1 | tee -a log & # go\r\n",
    "comments": f"{SERVER} \\ #\n -m /m/a.gguf `# it's big` \\\n # -c 1\n{ARGUMENTS[12:]}",
    "joined lines": f"{SERVER} \\ {ARGUMENTS} >log 2>/dev/null </dev/null; echo done",
    "post": f"Here's mine:\n```bash\nM=/m\n```\nthen\n```\n{LINE.replace('/m/', '$M/')}\n```",
    "post without fences": f"Here's mine:\n{LINE}\nIt's slow.",
    "inline code": f"`{LINE}`",
    "wrappers": f"sudo -u ada nohup time -p nice -n 5 taskset -c 0-7 numactl -N 0 -- {LINE}",
    "unknown wrapper": f"prime-run {LINE}",
    "screen": f"screen -S llama-server -dm {LINE}",
    "tmux": f'tmux new -d -s llm "{LINE}"',
    "bash -c": f'sudo bash -c "cd /opt && ./l/llama-server {ARGUMENTS}"',
    "env -C": f"env -C /opt l/llama-server {ARGUMENTS}",
    "alias like the program": f"nohup {SERVER} --api-key llama-server --port 1 {ARGUMENTS}",
    "variables": rf"LLAMA_ARG_MODEL=/m/a.gguf LLAMA_ARG_N_GPU_LAYERS=1 {SERVER} {ARGUMENTS[12:]}",
    "script": r"""#!/usr/bin/env bash
        set -euo pipefail
        ROOT=/opt/l; : "${LAYERS:=9}"
        readonly MODEL="${1:-/m/a.gguf}"
        if ! [ -f "$MODEL" ]; then echo "run llama-server -m $MODEL" >&2; exit 1; fi
        pkill -f llama-server || true
        cat <<EOF
        llama-server -m don't.gguf
        EOF
        ARGS=(
          -m "$MODEL"  # the model's file (big)
          -ngl $LAYERS
        )
        ARGS+=(-ot 'blk\.(1|2)=CPU')
        main() {
          cd "$ROOT" || exit
          exec ./llama-server "${ARGS[@]}" $EXTRA --port "$(free-port)" "$@"
        }
        main "$@"
        """,
    "unit": r"""
        [Service]
        Environment="MORE=-ngl 9"
        Environment=FOLDER=/m
        WorkingDirectory=/m
        ExecStartPre=/opt/old/llama-server -m old.gguf
        ExecStart=/opt/old/llama-server -m old.gguf
        ExecStart=
        ExecStart=-/usr/bin/numactl -l /opt/l/llama-server \
        # --mlock \
          -m a.gguf $MORE -ot "blk\.(1|2)=CPU"
        """,
    "llama-swap": r"""
        macros:
          root: /opt/l
          server: ${root}/llama-server --port ${PORT}
          layers: 1
        models:
          whisper: {cmd: whisper-server -m w.bin}
          a:
            macros: {layers: 9}
            cmd: |
              ${server}
              # it's the big one
              -m /m/${MODEL_ID}.gguf -ngl ${layers} \
              -ot "blk\.(1|2)=CPU"
        """,
    "llama-swap entry": f"mine:\n  cmd: >\n    {LINE}\n    --port ${{PORT}}\n  ttl: 60",
    "llama-swap cmd": f"{SERVER} --port ${{PORT}}\n{ARGUMENTS}",
}


def subjects(setup, kind="left_out"):
    return {remark.subject for remark in setup.remarks if remark.kind == kind}


@pytest.mark.parametrize("text", FORMS.values(), ids=FORMS)
def test_every_form_means_the_same_as_text_and_as_a_file(text, tmp_path):
    (tmp_path / "saved").write_text(text)
    for setup in (read_setup(text), read_setup("saved")):
        assert (setup.build.bin, setup.model.path) == ("/opt/l", "/m/a.gguf")
        assert settings_of(setup.flags) == MEANT


WINDOWS = {
    "cmd": 'C:\\l> llama-server.exe ^\n -m "D:\\m\\a b.gguf" ^\n -ngl 9 -ot "blk\\.(1|2)=CPU"',
    "batch": '@echo off\nREM it\'s mine\nset "M=D:\\m\\a b.gguf"\nset N=9\ncd /d C:\\l\n'
    'start "llm" llama-server.exe -m "%M%" -ngl %N% -ot "blk\\.(1|2)=CPU" %*\npause',
    "PowerShell": '$m = "D:\\m\\a b.gguf"\n$env:LLAMA_ARG_N_GPU_LAYERS = 9\n'
    '& ".\\llama-server.exe" `\n -m $m `\n -ot "blk\\.(1|2)=CPU"',
    "splatting": '$a = @(\n "-m", "D:\\m\\a b.gguf",\n "-ngl", 9, "-ot", "blk\\.(1|2)=CPU"\n)\n'
    ".\\llama-server.exe @a",
}


@pytest.mark.parametrize("text", WINDOWS.values(), ids=WINDOWS)
def test_windows_keeps_its_backslashes(text, tmp_path):
    (tmp_path / "saved").write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    setup = read_setup("saved")
    assert (setup.model.path, settings_of(setup.flags)) == ("/mnt/d/m/a b.gguf", MEANT)
    assert setup.build.ref == "master"
    assert "a build of llama.cpp's master" in subjects(setup, "assumed")


@pytest.mark.parametrize(
    "word",
    [
        *(r"a\.b", r'"a\.b\\c\$d\"e"', "'$X'", '"$X"', '"${X}y"z', "${UNSET:-'a b'}", "$'a\\'b'"),
        *('"${UNSET:-$X}"', '"${X:+set}"', "a#b", '"a # b"', "~/x", '"~/x"', '"${A[*]}"', '""'),
        *('"$(dirname /a/b)"', '"`dirname /a/b`"', '"a\\\nb"', "a$", '"$A"', '"${UNSET-"a b"}"'),
    ],
)
def test_a_word_means_what_it_does_to_bash(word):
    start = "X='1  2'; A=(p q)\n"
    meant = subprocess.check_output(["/bin/bash", "-c", f"{start}printf %s {word}"], text=True)
    assert read_setup(f"{start}{LINE} --alias {word}").flags["alias"] == meant


def test_what_is_left_out_is_named():
    setup = read_setup(
        "source /opt/intel/setvars.sh\nexport GGML_A=1 HF_TOKEN=hunter2 WHEN=$(date)\nB=2\n"
        "export LD_LIBRARY_PATH=/x:$LD_LIBRARY_PATH\n"
        f"nohup numactl --interleave=all env C=3 {LINE} --numa numactl -t 1 -t 2 --port 1 > log"
    )
    assert setup.env == {"GGML_A": "1", "LD_LIBRARY_PATH": "/x", "C": "3"}
    assert (setup.flags["numa"], setup.flags["t"]) == ("numactl", "2")
    assert subjects(setup) == {
        *("setvars.sh", "HF_TOKEN", "WHEN", "nohup", "numactl", "port"),
        *("an earlier t", "the redirection"),
    }
    assert "hunter2" not in str(setup)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{SERVER} -m $MODEL", "uses $MODEL"),
        (f"$LLAMA/llama-server {ARGUMENTS}", "uses $LLAMA"),
        (f"cd $LLAMA; ./llama-server {ARGUMENTS}", "uses $LLAMA"),
        (f"{LINE} -c $(cat size)", "uses $(cat…)"),
        (f"{LINE} -c $((4 * UNSET))", "whose value is not known"),
        (f"{LINE} -c $((9 ** 9 ** 9 / 0))", "whose value is not known"),
        (f"{LINE} -ot “exps=CPU”", "curly quotes"),
        (f"{SERVER} -m /m/caf\ufffd.gguf", "not UTF-8"),
        (f"GGML_A=\udce9 {LINE}", "not UTF-8"),
        (f"{LINE} -sm none -ot a=CUDA1", "puts something on CUDA1"),
        (f"{LINE} -dev CUDA1 -ot a=CUDA0", "puts something on CUDA0"),
        ("llama-server --gpt-oss-20b-default -c 4096", "Write them out"),
        ("[Container]\nImage=llama.cpp:server\nExec=-m /m/a.gguf", "Quadlet"),
        (f"C=1; if big; then C=2; fi; {LINE} -c $C", "uses $C"),
        (f"A=(); [ -n x ] && A+=(--mlock); {LINE} --port 1 ${{A[@]}}", "uses $A"),
        (f"for c in 1 2; do {LINE} -c $c; done", "uses $c"),
        (f"{LINE} --alias 'a", "no closing quotation"),
        (f"{LINE} --temp warm", "is no number"),
        ("llama-cli -m a.gguf", "no llama-server command"),
        ("python -m llama_cpp.server --model a.gguf", "no llama-server command"),
        ("absent.sh", "There is no file absent.sh"),
        ("llama-server -t 4", "names no model"),
        ("llama-server -mu https://example.invalid/a.gguf", "only from the hub"),
        ("docker run llama.cpp:server -m /models/a.gguf", "no folder of this host is mounted"),
        ("A=aaaaaaaaaaaaaaaa\n" + "A=$A$A\n" * 40, "grows past"),
        ("macros: {a: '${a}${a}'}\ncmd: llama-server -m ${a}", "uses ${a}"),
        ("$(" * 99, "nested"),
    ],
)
def test_what_can_not_be_known_is_refused_and_never_guessed(text, message):
    with pytest.raises(InputError) as refusal:
        read_setup(text)
    assert message in str(refusal.value)


def test_a_script_finds_its_own_folder_and_is_followed_from_a_unit(tmp_path):
    (folder := tmp_path / "llm").mkdir()
    (folder / "vars").write_text("export GGML_A=1\nC=64\n")
    (folder / "unit.env").write_text('LLAMA_ARG_THREADS="3"\n')
    (folder / "go.sh").write_text(
        'HERE="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)"\n. "$HERE/vars"\nM=$1; shift\n'
        '"$HERE/llama-server" -m "$HERE/$M" -c $C -b $(nproc) "$@"'
    )
    setup = read_setup(f"EnvironmentFile={folder}/unit.env\nExecStart={folder}/go.sh a.gguf -np 2")
    assert (setup.build.bin, setup.model.path) == (str(folder), f"{folder}/a.gguf")
    cores = str(len(os.sched_getaffinity(0)))
    assert setup.flags == {"threads": "3", "c": "64", "b": cores, "np": "2"}
    assert setup.env == {"GGML_A": "1"}


def test_several_servers_are_chosen_among():
    text = (
        "case $1 in\n a) C=1; llama-server -m /a.gguf -c $C;;\n"
        " b|c) C=2; llama-server -m /b.gguf -c $C;;\nesac"
    )
    with pytest.raises(InputError, match=r"--entry:\n  1  a\n  2  b"):
        read_setup(text)
    assert read_setup(text, "b").flags == read_setup(text, "2").flags == {"c": "2"}
    for wrong in (text, LINE):
        with pytest.raises(InputError, match='entry "z"'):
            read_setup(wrong, "z")


@pytest.mark.parametrize(
    ("program", "named"),
    [
        ("/o/llama-server-b9", "/o/llama-server-b9"),
        ("nohup /o/fast", "/o/fast"),
        ("/o/llama serve", "/o/llama"),
        ("~/b/llama-server", "/home/ada/b"),
    ],
)
def test_the_users_own_program_is_the_build(program, named):
    setup = read_setup(f"{program} {ARGUMENTS}")
    assert (setup.build.bin, settings_of(setup.flags)) == (named, MEANT)


IMAGE = "example.invalid/llama.cpp:server-cuda"
CONTAINERS = {
    "volume": f"sudo docker run -itd --rm -p 80:80 --gpus '\"device=0,2\"' -v /:/x -v /m:/x/y:ro "
    f"-e GGML_A=1 -eLLAMA_ARG_N_GPU_LAYERS=9 {IMAGE} -m /x/y/a.gguf",
    "mount": "podman container run --device nvidia.com/gpu=0 --device=nvidia.com/gpu=1 --env "
    f"GGML_A=1 --mount type=bind,src=/m,dst=/app/models {IMAGE} -m models/a.gguf -ngl 9",
    "shell": f"export GGML_A=1 GGML_B=2; cd /m; docker run --gpus 2 -e GGML_A -v $PWD:/m "
    f"--entrypoint sh {IMAGE} -c 'llama-server -m /m/a.gguf -ngl 9'",
    "compose": f"""
        services:
          web: {{image: nginx}}
          llm:
            image: {IMAGE}
            volumes: ["${{MODELS_UNSET:-/m}}:/models"]
            environment: {{GGML_A: 1, LLAMA_ARG_MODEL: /models/a.gguf}}
            command: -ngl 9
            deploy: {{resources: {{reservations: {{devices: [{{device_ids: ["0", "1"]}}]}}}}}}
        """,
}


@pytest.mark.parametrize("text", CONTAINERS.values(), ids=CONTAINERS)
def test_a_container_means_its_images_server_and_this_hosts_files(text):
    setup = read_setup(text)
    assert (setup.build.image, setup.build.bin) == (IMAGE, "image:llama-server")
    assert (setup.model.path, setup.cards, setup.env) == ("/m/a.gguf", 2, {"GGML_A": "1"})
    assert settings_of(setup.flags) == {"n-gpu-layers": "9"}


PIECES = [
    *(SERVER, "-m a.gguf", "docker run", "-v", "env", "bash -c", "ExecStart=", "cmd: ", "[a]"),
    *("services:\n", "if", "fi", "cd", "A=", "$A", "${", "$(", ".exe", "export", "shift", ". "),
    *("f() {", "f", "$((", "))", "case", ";;", "set --", "local", "return", "--api-key"),
    *(*"'\"`\\\n()}|&;<>#=$%^-", " ", " ", " ", "-ts", "-dev", "-hf", "--lora"),
]


@settings(max_examples=400, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(PIECES), max_size=14), st.sampled_from(["", " "]))
def test_any_text_is_read_or_refused(pieces, gap):
    with suppress(InputError):
        assert "\\x00" not in repr(read_setup(gap.join(pieces)))


def test_only_code_makes_a_command_one_for_windows():
    for hint in (r"# was on D:\models", "# llama-server.exe", "--alias my.exe"):
        assert read_setup(rf'{SERVER} -m /a.gguf -ot "a\\.b=CPU" {hint}').flags["ot"] == r"a\.b=CPU"
    assert "the syntax of Windows" in subjects(read_setup(WINDOWS["cmd"]), "assumed")


def test_switches_of_docker_may_end_in_an_option():
    assert (
        read_setup(f"docker run -itv ~/m:/m {IMAGE} -m /m/a.gguf").model.path
        == "/home/ada/m/a.gguf"
    )


def test_composes_limits_are_named():
    text = CONTAINERS["compose"].replace(
        "resources: {", "resources: {limits: {cpus: 4, memory: 8G}, "
    )
    assert {"the container's --cpus", "the container's --memory"} <= subjects(read_setup(text))


def test_a_units_home_and_unset_variables_are_systemds():
    setup = read_setup(f"User=llama\nExecStart={SERVER} -m %h/a.gguf $OPTS")
    assert setup.model.path == "/root/a.gguf"
    assert "%h" in subjects(setup, "changed")
    assert subjects(setup) == {"$OPTS"}
    assert read_setup(f"ExecStart={SERVER} -m %h/a.gguf").model.path == "/home/ada/a.gguf"


@pytest.mark.parametrize(
    ("text", "values"),
    [
        (
            f"docker run --env-file e -v /m:/m {IMAGE} -m /m/a.gguf",
            ['"a b"', "c # d", "${A}", "'$A'"],
        ),
        (
            f"services:\n  a: {{image: '{IMAGE}', env_file: e, volumes: ['/m:/m'], "
            "command: -m /m/a.gguf}",
            ["a b", "c", "a b", "$A"],
        ),
        (f"EnvironmentFile=e\nExecStart={LINE}", ["a b", "c # d", "${A}", "$A"]),
    ],
    ids=["docker", "compose", "systemd"],
)
def test_a_file_of_variables_is_read_as_its_own_tool_reads_it(tmp_path, text, values):
    (tmp_path / "e").write_text("# E=1\nA=\"a b\"\nB=c # d\nC=${A}\nD='$A'\n")
    assert read_setup(text).env == dict(zip("ABCD", values, strict=True))
