"""What sampling costs, as a share of one core: python -m benchmarks.sampling [SECONDS]

The real Watch runs over each reader for one long request, and this process's CPU time is taken.
This host's own devices are read as they are. The AMD and Intel readers get a synthetic tree of
plain files with a desktop's worth of processes, so their figures leave out a driver's own work.
"""

import fcntl
import os
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

from agents.devices.discovery import discover
from agents.devices.reader import DeviceReader
from agents.guards.readiness import Readiness
from agents.guards.watch import Watch
from agents.protocol.host_settings import GuardSettings
from agents.system.progress import Progress
from tests.agents.devices.synthetic_host import add_card, add_process, vega_20_metrics, xe_ioctl

TARGET_PERCENT = 1.0
PROCESSES, FILES_EACH, DRAWING = 400, 25, 5
REPEATS = 200


def synthetic_desktop(root: Path) -> None:
    def hwmon(sensors: int, others: str) -> dict[str, int]:
        values = {f"temp{n}_crit": 100_000 for n in range(sensors)}
        values |= dict.fromkeys([f"temp{n}_input" for n in range(sensors)] + others.split(), 50_000)
        return {f"hwmon/hwmon0/{name}": value for name, value in values.items()}

    amd = dict.fromkeys(("gpu_busy_percent", "mem_info_vram_used", "mem_info_gtt_used"), 1)
    amd |= hwmon(3, "freq1_input freq2_input power1_average")
    add_card(
        root, 0, "amdgpu", "1002:66A1", "0000:01:00.0", amd | {"gpu_metrics": vega_20_metrics()}
    )
    reasons = ("thermal", "prochot", "ratl", "vr_thermalert", "vr_tdc", "pl1", "pl2", "pl4")
    intel = {f"tile0/gt0/freq0/throttle/reason_{name}": 0 for name in reasons}
    add_card(root, 1, "xe", "8086:E223", "0000:02:00.0", intel | hwmon(20, "energy1_input"))
    filler = "".join(f"drm-other-{n}:\t0\n" for n in range(25))
    for n in range(PROCESSES):
        clients = [
            f"drm-driver: x\ndrm-pdev: 0000:0{bus}:00.0\ndrm-client-id: {n}\n{filler}"
            "drm-resident-vram: 8 MiB\ndrm-resident-gtt: 1 MiB"
            for bus in (1, 2)
        ]
        add_process(root, os.getpid() + n, "synthetic", clients if n <= DRAWING else (), FILES_EACH)


def measure(reader: DeviceReader, name: str, seconds: float) -> bool:
    # Loosened, so that a busy machine is not waited for.
    readiness = Readiness(GuardSettings(foreign_cpu_cores=1e6))
    readiness.wait([reader], Progress(), thorough=False)
    started = time.process_time()
    for _ in range(REPEATS):
        readiness.wait([reader], Progress(), thorough=False)
    ready_ms = (time.process_time() - started) / REPEATS * 1000

    with Watch([reader], GuardSettings(), time.monotonic(), lambda: None) as watch:
        watch.server_started(os.getpid())
        watch.server_loaded()
        with watch.measuring():
            started = time.process_time()
            time.sleep(seconds)
            percent = (time.process_time() - started) / seconds * 100
        started = time.process_time()
        for _ in range(REPEATS):
            with watch.measuring():
                pass
        request_ms = (time.process_time() - started) / REPEATS * 1000
    print(f"{name:45} {percent:8.2f}% {request_ms:11.2f} ms {ready_ms:9.2f} ms", flush=True)
    return percent < TARGET_PERCENT


def main() -> int:
    seconds = float(sys.argv[1]) if len(sys.argv) > 1 else 20
    print(f"{'CPU time of':45} {'sampling':>9} {'each request':>14} {'readiness':>12}")
    met = [measure(each, each.device.model, seconds) for each in discover("here").readers]
    with tempfile.TemporaryDirectory() as folder, patch.object(fcntl, "ioctl", xe_ioctl((1, 9, 1))):
        synthetic_desktop(Path(folder))
        for each in discover("synthetic", Path(folder)).readers:
            if each.traits.vendor in ("amd", "intel"):
                met.append(measure(each, f"{each.device.model}, synthetic", seconds))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
