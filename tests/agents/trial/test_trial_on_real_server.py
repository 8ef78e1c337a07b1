import os
import re
import shutil
from pathlib import Path

import psutil
import pytest

from agents.models import memory
from agents.protocol.config import Point
from agents.system.errors import PaddockError
from agents.system.progress import Progress
from orchestrator.decide.validity import depends_on_history, why_invalid
from orchestrator.model.metrics import figure, speculation
from tests.support.one_trial import SHORT, attempt, config_of
from tests.support.synthetic_cards import SyntheticCpu
from tests.support.tiny_models import write_tiny_model

ONE_THREAD = {"threads": "1"}


def samples_of(result):
    assert result.outcome == "ok", result.reason
    return [sample for measurement in result.measurements for sample in measurement.samples]


def test_every_request_keeps_its_raw_counts_with_the_command_and_the_log(real_lab):
    result = attempt(real_lab, flags=ONE_THREAD, points=[SHORT.model_copy(update={"limit": None})])

    samples = samples_of(result)
    classes = ["chat", "reasoning", "math", "code", "factual", "creative"]
    assert [sample.prompt_class for sample in samples] == classes
    assert {(s.output_tokens, s.cached_tokens, s.drafted_tokens) for s in samples} == {
        (16, 0, None)
    }
    assert all(len(s.token_ids) == 16 and 0 < s.ttft_ms < s.wall_ms for s in samples)
    logged_ms = re.findall(r"\| +eval time = +([\d.]+) ms / +16 tokens", result.log)[1:]
    assert [s.decode_ms for s in samples] == pytest.approx(list(map(float, logged_ms)), abs=0.006)
    assert result.setting.command[0] == str(real_lab.bin / "llama-server")
    assert result.telemetry.peak_memory_bytes > 5 << 20
    assert not real_lab.servers()


def test_whatever_would_silently_change_a_run_is_pinned(real_lab):
    result = attempt(real_lab, flags=ONE_THREAD)

    command = " ".join(result.setting.command)
    for pin in ("--fit off", "--cache-ram 0", "--parallel 1", "--device none", "--host 127.0.0.1"):
        assert pin in command
    assert result.setting.context_tokens == 2048


def test_the_server_gets_exactly_the_recorded_environment(real_lab, monkeypatch, tmp_path):
    (tmp_path / "config/llama.cpp").mkdir(parents=True)
    (tmp_path / "config/llama.cpp/config.ini").write_text("[*]\nspec-type = ngram-mod\n")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("LLAMA_ARG_SPEC_TYPE", "ngram-mod")
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    seen = []
    progress = Progress(lambda _: seen.extend(server.environ() for server in real_lab.servers()))

    result = attempt(real_lab, flags=ONE_THREAD, env={"MINE": "a b;$c"}, progress=progress)

    assert seen[0] == result.setting.env
    assert set(seen[0]) == {"PATH", "LANG", "HOME", "XDG_CONFIG_HOME", "MINE"}
    assert "ngram" not in result.log
    assert result.setting.nice == psutil.Process(os.getpid()).nice()


def test_draft_counts_equal_the_servers_own_log(real_lab):
    flags = ONE_THREAD | {"spec-draft-n-max": "3"}
    result = attempt(real_lab, draft="drafter.gguf", flags=flags)

    logged = re.findall(
        r"\( *(\d+) accepted / *(\d+) generated\), mean len = +([\d.]+)", result.log
    )
    for sample, (accepted, drafted, mean_length) in zip(
        samples_of(result), logged[1:], strict=True
    ):
        assert (sample.accepted_tokens, sample.drafted_tokens) == (int(accepted), int(drafted))
        per_step = speculation([sample]).accepted_per_step
        assert 1 + per_step == pytest.approx(float(mean_length), abs=0.006)


def test_the_decode_rate_is_the_one_that_this_build_reports(real_lab):
    sample = samples_of(attempt(real_lab, flags=ONE_THREAD))[0]
    assert figure("decode_tps", [sample]) == pytest.approx(sample.timings["predicted_per_second"])


def test_a_prompt_that_comes_twice_meets_a_fresh_server(real_lab):
    warm = SHORT.model_copy(update={"name": "warm", "temperature": 0.7})
    samples = samples_of(attempt(real_lab, flags=ONE_THREAD, points=[SHORT, warm]))
    assert [sample.server_start for sample in samples] == [0, 0, 1, 1]


@pytest.mark.parametrize(("keep_history", "starts"), [(False, [0, 1]), (True, [0, 0])])
def test_ngram_mod_gets_a_server_for_each_request(real_lab, keep_history, starts):
    fields = {"flags": ONE_THREAD | {"spec-type": "ngram-mod"}, "keep_history": keep_history}
    samples = samples_of(attempt(real_lab, **fields))
    assert [sample.server_start for sample in samples] == starts
    assert depends_on_history(config_of(real_lab, **fields), samples) is keep_history


def test_a_bad_value_fails_with_the_servers_words(real_lab):
    result = attempt(real_lab, flags={"split-mode": "often"})
    assert (result.outcome, result.cause) == ("failed", "bad_flag")
    assert '"--split-mode"' in result.reason


def test_a_healthy_server_that_does_not_speculate_is_a_failure(real_lab):
    write_tiny_model(real_lab.folder / "other.gguf", extra_tokens=129)
    with pytest.raises(PaddockError, match="509 tokens and the target's 380"):
        attempt(real_lab, draft="other.gguf")

    result = attempt(real_lab, draft="other.gguf", flags=ONE_THREAD, preflight=False)

    assert (result.cause, result.measurements) == ("no_speculation", ())
    assert "vocabs are not compatible" in result.reason


def test_a_drafter_that_never_drafts_is_invalid(real_lab):
    flags = ONE_THREAD | {"spec-draft-n-max": "2", "spec-draft-n-min": "5"}
    fields = {"draft": "drafter.gguf", "flags": flags}
    samples = samples_of(attempt(real_lab, **fields))
    assert "never drafted" in str(
        why_invalid(SHORT, config_of(real_lab, **fields), {"mixed": samples})
    )


def test_a_reply_cut_by_the_context_is_invalid(real_lab):
    point = Point(name="long", prompts=("Hello",), tokens=400)
    flags = ONE_THREAD | {"c": "256"}
    samples = samples_of(attempt(real_lab, flags=flags, points=[point]))
    assert "truncated" in str(
        why_invalid(point, config_of(real_lab, flags=flags), {"long": samples})
    )


def test_a_prompt_longer_than_the_context_says_what_to_raise(real_lab):
    point = Point(name="long", prompts=("word " * 200,), tokens=8)
    result = attempt(real_lab, flags=ONE_THREAD | {"c": "256"}, points=[point])
    assert result.cause == "bad_reply"
    assert "Raise ctx-size" in result.reason


@pytest.mark.provided
@pytest.mark.parametrize("release", ["b6191", "b9222"])
def test_older_builds_give_the_same_raw_counts(real_lab, older_bin, release):
    flags = ONE_THREAD | {"spec-draft-n-max": "3", "spec-draft-p-min": "0", "flash-attn": "off"}
    newest = samples_of(attempt(real_lab, draft="drafter.gguf", flags=flags))
    real_lab.bin = older_bin(release)

    result = attempt(real_lab, draft="drafter.gguf", flags=flags)

    older = samples_of(result)
    config = config_of(real_lab, draft="drafter.gguf", flags=flags)
    assert why_invalid(SHORT, config, {"mixed": older}) is None
    assert [s.prompt_tokens for s in older] == [s.prompt_tokens for s in newest]
    # These builds count the first token in their own rate; ours never does.
    reported = older[0].timings["predicted_per_second"]
    assert figure("decode_tps", older[:1]) == pytest.approx(reported * 15 / 16)
    if release == "b9222":
        assert [s.verify_steps for s in older] == [s.verify_steps for s in newest]


@pytest.mark.provided
def test_a_vulkan_trial_is_pinned_to_the_software_device_and_fully_offloaded(lab, older_bin):
    lab.bin = older_bin("b9222")
    point = Point(name="one", prompts=("Hi",), tokens=4)
    # Compiling the shaders for the software device takes over a minute, so they are kept.
    env = {"MESA_SHADER_CACHE_DIR": str(lab.bin.parent / "shader-cache")}

    result = attempt(
        lab, backend="vulkan", flags=ONE_THREAD | {"c": "256"}, env=env, points=[point]
    )

    assert len(samples_of(result)) == 1
    assert "--device Vulkan0" in " ".join(result.setting.command)
    assert "GGML_VK_VISIBLE_DEVICES" in result.setting.env
    assert re.search(r"using device Vulkan0 \(llvmpipe", result.log)
    assert "offloaded 3/3 layers" in result.log


def test_a_library_path_can_not_put_another_builds_code_under_this_builds_hash(real_lab):
    other = shutil.copytree(real_lab.bin, real_lab.folder / "other", symlinks=True)
    loaded = set()

    def look(_):
        loaded.update(m.path for s in real_lab.servers() for m in s.memory_maps())

    env = {"LD_LIBRARY_PATH": str(other)}
    samples_of(attempt(real_lab, flags=ONE_THREAD, env=env, progress=Progress(look)))

    assert {Path(path).parent for path in loaded if "libllama" in path} == {real_lab.bin.resolve()}


def test_admission_takes_the_cache_of_an_unfamiliar_architecture_from_llama_cpp(
    real_lab, monkeypatch
):
    monkeypatch.setattr(memory, "cache_is_understood", lambda header: False)
    real_lab.readers = [SyntheticCpu(ram_bytes=300 << 20)]

    # Two blocks keep 64 keys and as many values for each token, at two bytes each.
    refused = attempt(real_lab, flags={"c": "262144", "np": "32"})

    assert refused.cause == "does_not_fit" and "KV cache 128 MiB" in refused.reason


@pytest.mark.provided
def test_a_templates_name_is_never_measured_as_the_prompt(lab, older_bin):
    lab.bin, named = older_bin("b6191"), ONE_THREAD | {"chat-template": "llama3"}

    assert all(sample.prompt_tokens > 50 for sample in samples_of(attempt(lab, flags=named)))
    assert "leaves out the user's turn" in attempt(lab, flags=named | {"jinja": True}).reason
