import pynvml
import pytest


@pytest.fixture
def captures(shared_data):
    return shared_data / "telemetry"


@pytest.fixture(autouse=True)
def no_nvidia_driver(monkeypatch):
    """So that these tests pass on a host that has one."""

    def missing():
        raise pynvml.NVMLError(pynvml.NVML_ERROR_LIBRARY_NOT_FOUND)

    monkeypatch.setattr(pynvml, "nvmlInit", missing)
