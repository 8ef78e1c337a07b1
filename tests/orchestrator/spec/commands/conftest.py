import os

import pytest


@pytest.fixture(autouse=True)
def bare_shell(tmp_path, monkeypatch):
    """No llama.cpp, no settings of its own, and a home that is not the tester's."""
    for name in list(os.environ):
        if name.startswith(("LLAMA_ARG_", "GGML_", "HSA_", "ZE_", "ONEAPI_")) or "VISIBLE" in name:
            monkeypatch.delenv(name)
    for name in ("LD_LIBRARY_PATH", "XDG_CONFIG_HOME", "MODEL", "PORT", "EXTRA"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", "/home/ada")
    monkeypatch.setattr("shutil.which", lambda name, **_: None)
    monkeypatch.setattr("orchestrator.spec.commands.presets.SYSTEM_CONFIG", tmp_path / "none")
    monkeypatch.chdir(tmp_path)
