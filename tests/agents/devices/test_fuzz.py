"""Whatever a driver writes, a reader gives a possible value or None."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.devices.amd_metrics import Metrics, parse_metrics
from agents.devices.fdinfo import read_client

SIZES = {0: 80, 1: 96, 2: 104, 3: 120}
KEYS = ["resident-vram", "memory-vram", "resident-vram0", "resident-gtt", "resident-system"]
KEYS += ["engine-gfx", "engine-compute", "cycles-rcs", "total-cycles-rcs", "engine-capacity-rcs"]
NUMBERS = st.integers().map(str) | st.sampled_from(["9" * 5000, "9" * 400, "²", "٣", "1e3", ""])
UNITS = st.sampled_from(["", " KiB", " ns", " TiB", "  MiB", "\0"])


@settings(max_examples=200)
@given(st.integers(0, 4), st.binary(min_size=116, max_size=116), st.integers(0, 130), st.booleans())
def test_gpu_metrics_of_any_content_and_length(revision, content, length, vega_20):
    blob = (bytes([120, 0, 1, revision]) + content)[:length]
    found = parse_metrics(blob, vega_20=vega_20)
    if length < SIZES.get(revision, 999):
        assert found == Metrics()
    assert all(0 < each.celsius < 150 for each in found.temperatures)
    assert 0xFFFF not in (found.busy_percent, found.power_w, found.clock_mhz)
    assert not found.slowdowns or found.throttle_word


@pytest.fixture(scope="module")
def fdinfo(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz") / "fdinfo"


@settings(max_examples=200)
@given(st.lists(st.tuples(st.sampled_from(KEYS), NUMBERS, UNITS), max_size=4), st.binary())
def test_fdinfo_of_any_content(fdinfo, lines, rest):
    text = "drm-driver:\txe\ndrm-pdev:\t0000:03:00.0\ndrm-client-id:\t1\n"
    text += "".join(f"drm-{key}:\t{number}{unit}\n" for key, number, unit in lines)
    fdinfo.write_bytes(text.encode() + rest)

    client = read_client(fdinfo)

    counts = [client.vram_bytes, client.host_bytes, client.engine_ns]
    counts += [count for pair in client.cycles for count in pair]
    # Each is later divided as a float.
    assert all(count is None or float(count) >= 0 for count in counts)
