import shutil
import time

import pytest

from agents.devices.fdinfo import CardUsers, read_client
from tests.agents.devices.synthetic_host import add_process, write

KIB = 1 << 10
CARD = "0000:03:00.0"


def info(client, address=CARD, more=""):
    return (
        f"drm-driver:\txe\ndrm-pdev:\t{address}\ndrm-client-id:\t{client}\n"
        f"drm-resident-vram0:\t8 KiB\n{more}"
    )


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("xe-kernel-doc.txt", ("3", 23992 * KIB, 192 * KIB, None)),
        ("amdgpu-patch-example.txt", ("4", 44564 * KIB, 2392 * KIB, 0)),
        ("xe-b70-modelled.txt", ("20", 16000 * KIB * KIB, 2048 * KIB, None)),
    ],
)
def test_a_published_example_reads_to_its_values(captures, name, expected):
    client = read_client(captures / "fdinfo" / name)
    assert (client.id, client.vram_bytes, client.host_bytes, client.evicted_bytes) == expected


def test_vram_that_was_asked_for_and_lies_in_gtt_is_evicted_though_amdgpu_says_0(tmp_path):
    sizes = {"drm-resident-vram": 700, "drm-resident-gtt": 320, "amd-requested-vram": 1000}
    more = "".join(f"{key}:\t{size} KiB\n" for key, size in sizes.items())
    write(tmp_path, {"0": info(1, more=f"{more}amd-evicted-vram:\t0 KiB")})
    assert read_client(tmp_path / "0").evicted_bytes == 300 * KIB


def test_each_client_of_this_card_counts_once(tmp_path):
    add_process(tmp_path, 5, "wrapper", [info(1)])
    add_process(tmp_path, 7, "server", [info(1), info(1), info(2), info(3, "0000:04:00.0")])
    uses = CardUsers(tmp_path, CARD, shares_ram=False).read([7])
    assert [(use.pid, use.memory_bytes) for use in uses] == [(7, 16 * KIB)]


def test_a_newcomer_is_seen_at_once_among_many_and_forgotten_when_it_ends(tmp_path):
    for pid in range(100, 130):
        add_process(tmp_path, pid, "bystander", other_files=20)
    users = CardUsers(tmp_path, CARD, shares_ram=False)
    assert users.read(()) == users.read(()) == ()
    add_process(tmp_path, 50, "intruder", [info(1)])
    assert [use.name for use in users.read(())] == ["intruder"]
    shutil.rmtree(tmp_path / "proc/50")
    assert users.read(()) == ()


def test_cycles_become_busy_seconds(tmp_path, monkeypatch):
    def cycles(own, total):
        more = f"drm-cycles-ccs: {own}\ndrm-total-cycles-ccs: {total}\ndrm-engine-capacity-ccs: 2"
        return info(1, more=more)

    add_process(tmp_path, 7, "trainer", [cycles(100, 1000)])
    users = CardUsers(tmp_path, CARD, shares_ram=False)
    monkeypatch.setattr(time, "monotonic", lambda: 10.0)
    assert users.read(())[0].busy_s == 0
    write(tmp_path, {"proc/7/fdinfo/0": cycles(600, 2000)})
    monkeypatch.setattr(time, "monotonic", lambda: 14.0)
    assert users.read(())[0].busy_s == 4 * 500 / 2000
