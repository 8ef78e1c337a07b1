import re
import subprocess
from functools import cache

import pytest

from agents.engine.dialect import Dialect, FlagError
from agents.protocol.flags import files_in, setting_of, settings_of


@cache
def dialect_of(folder):
    done = subprocess.run([folder / "llama-server", "--help"], capture_output=True, text=True)
    return Dialect.from_help(done.stdout)


@pytest.mark.parametrize(
    ("name", "value", "arguments"),
    [
        ("draft-max", "4", ["--spec-draft-n-max", "4"]),
        ("ngl", "99", ["-ngl", "99"]),
        ("ngl", "all", ["-ngl", "all"]),
        ("flash-attn", "on", ["--flash-attn", "on"]),
        ("fa", True, ["-fa", "on"]),
        ("fa", False, ["-fa", "off"]),
        ("cpu-strict", True, ["--cpu-strict", "1"]),
        ("jinja", True, ["--jinja"]),
        ("jinja", "off", ["--no-jinja"]),
        ("nkvo", False, ["--kv-offload"]),
        ("swa-full", False, []),
        ("ot", ("a=CPU", "b=CPU"), ["-ot", "a=CPU", "-ot", "b=CPU"]),
        ("control-vector-layer-range", "1 5", ["--control-vector-layer-range", "1", "5"]),
        ("chat-template-kwargs", '{"a": 1}', ["--chat-template-kwargs", '{"a": 1}']),
    ],
)
def test_a_flag_is_spelled_as_the_real_build_accepts_it(llama_bin, name, value, arguments):
    assert dialect_of(llama_bin).render(name, value) == arguments
    check = [llama_bin / "llama-server", *arguments, "--version"]
    assert subprocess.run(check, capture_output=True).returncode == 0


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("no-mmap", True, "load-mode"),
        ("spec-ngram-size-n", "4", "spec-ngram-mod-n-match"),
        ("ubatch-sise", "4", 'Did you mean "ubatch-size"'),
        ("jinja", "4", "takes no value"),
        ("ubatch-size", "1k", "one plain number"),
        ("threads", "1,2", "one plain number"),
        ("threads", True, "needs a value"),
    ],
)
def test_a_flag_that_the_build_lacks_is_refused_with_the_way_out(llama_bin, name, value, words):
    with pytest.raises(FlagError, match=words):
        dialect_of(llama_bin).render(name, value)


def test_every_spelling_in_the_real_help_leads_to_one_setting(llama_bin):
    done = subprocess.run([llama_bin / "llama-server", "--help"], capture_output=True, text=True)
    lines = re.findall(r"^-[-\w.]+(?:, +-[-\w.]+)+", done.stdout, re.MULTILINE)
    assert len(lines) > 100
    for line in lines:
        assert len({setting_of(name.strip(" -"))[0] for name in line.split(",")}) == 1, line


@pytest.mark.provided
def test_an_older_build_gets_its_own_spelling(older_bin):
    old = dialect_of(older_bin("b6191"))
    assert old.render("spec-draft-n-max", "3") == ["--draft-max", "3"]
    assert old.render("flash-attn", "on") == ["--flash-attn"]
    assert old.render("flash-attn", "off") == []
    assert old.render("mmap", False) == ["--no-mmap"]


def test_settings_do_not_depend_on_spelling():
    typed = settings_of({"fa": "on", "ngl": "99", "nkvo": True, "draft-p-min": "0.10"})
    written = {"flash-attn": True, "n-gpu-layers": "99", "kv-offload": "off"}
    assert typed == settings_of(written | {"spec-draft-p-min": "0.1"})


def test_a_file_flag_is_split_from_its_scales():
    assert files_in("a.gguf:0.5,dir 2/b.gguf") == [("a.gguf", ":0.5"), ("dir 2/b.gguf", "")]
