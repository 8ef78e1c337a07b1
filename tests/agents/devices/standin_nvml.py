"""Stands in for NVML's calls, answering from a real `nvidia-smi -q` capture, as text or XML.

The values are real. That NVML returns them in these shapes is taken from its header.
"""

import re
from types import SimpleNamespace
from xml.etree import ElementTree

import pynvml

_XML = {
    "Product Name": "product_name",
    "GPU UUID": "uuid",
    "PCI/Bus Id": "pci/pci_bus_id",
    "FB Memory Usage/Total": "fb_memory_usage/total",
    "FB Memory Usage/Used": "fb_memory_usage/used",
    "FB Memory Usage/Free": "fb_memory_usage/free",
    "Utilization/GPU": "utilization/gpu_util",
    "Temperature/GPU Current Temp": "temperature/gpu_temp",
    "Temperature/GPU T.Limit Temp": "temperature/gpu_temp_tlimit",
    "Temperature/GPU Shutdown T.Limit Temp": "temperature/gpu_temp_max_tlimit_threshold",
    "Temperature/GPU Slowdown T.Limit Temp": "temperature/gpu_temp_slow_tlimit_threshold",
    "Temperature/GPU Shutdown Temp": "temperature/gpu_temp_max_threshold",
    "Temperature/GPU Slowdown Temp": "temperature/gpu_temp_slow_threshold",
    "GPU Power Readings/Average Power Draw": "*/average_power_draw|*/power_draw",
    "GPU Power Readings/Current Power Limit": "*/current_power_limit|*/enforced_power_limit",
    "Clocks/SM": "clocks/sm_clock",
    "Clocks/Memory": "clocks/mem_clock",
    "Max Clocks/SM": "max_clocks/sm_clock",
    "Max Clocks/Memory": "max_clocks/mem_clock",
}
_BITS = {
    0x01: ("Idle", "gpu_idle"),
    0x04: ("SW Power Cap", "sw_power_cap"),
    0x08: ("HW Slowdown", "hw_slowdown"),
    0x20: ("SW Thermal Slowdown", "sw_thermal_slowdown"),
    0x40: ("HW Thermal Slowdown", "hw_thermal_slowdown"),
    0x80: ("HW Power Brake Slowdown", "hw_power_brake_slowdown"),
}
_COUNTERS = {
    74: "SW Power Capping",
    269: "SW Thermal Slowdown",
    270: "HW Thermal Slowdown",
    271: "HW Power Braking",
}
_DEGREES = {
    82: "Memory Current Temp",
    193: "GPU Shutdown T.Limit Temp",
    194: "GPU Slowdown T.Limit Temp",
}


class StandinNvml:
    def __init__(self, capture, capability, monkeypatch):
        text = capture.read_text()
        self.values, self.processes = (_from_xml if capture.suffix == ".xml" else _from_text)(text)
        self.old_driver = "<clocks_throttle_reasons>" in text
        self.error = None
        clock = {pynvml.NVML_CLOCK_SM: "SM", pynvml.NVML_CLOCK_MEM: "Memory"}
        power = "GPU Power Readings"
        answers = {
            "Count": lambda: 1,
            "HandleByIndex": lambda index: index,
            "Name": lambda _: self.values["Product Name"],
            "UUID": lambda _: self.values["GPU UUID"],
            "CudaComputeCapability": lambda _: capability,
            "PciInfo": lambda _: SimpleNamespace(busId=self.values["PCI/Bus Id"]),
            "MemoryInfo": self._memory,
            "UtilizationRates": lambda _: SimpleNamespace(gpu=self._number("Utilization/GPU")),
            "TemperatureV": self._new(lambda *_: self._number("Temperature/GPU Current Temp")),
            "Temperature": lambda *_: self._number("Temperature/GPU Current Temp"),
            "MarginTemperature": lambda _: self._number("Temperature/GPU T.Limit Temp"),
            "TemperatureThreshold": lambda _, which: self._number(
                f"Temperature/GPU {('Shutdown', 'Slowdown')[which]} Temp"
            ),
            "ClockInfo": lambda _, which: self._number(f"Clocks/{clock[which]}"),
            "MaxClockInfo": lambda _, which: self._number(f"Max Clocks/{clock[which]}"),
            "PowerUsage": lambda _: self._number(f"{power}/Average Power Draw", 1000),
            "EnforcedPowerLimit": lambda _: self._number(f"{power}/Current Power Limit", 1000),
            "TotalEnergyConsumption": lambda _: self._number("not in any capture"),
            "CurrentClocksEventReasons": self._new(self._reasons),
            "CurrentClocksThrottleReasons": self._reasons,
            "FieldValues": lambda _, ids: [self._field(each) for each in ids],
            "ProcessUtilization": lambda *_: self._number("not in any capture"),
            "ComputeRunningProcesses": lambda _: self._running("C"),
            "GraphicsRunningProcesses": lambda _: self._running("G"),
        }
        calls = {f"nvmlDeviceGet{name}": answer for name, answer in answers.items()}
        calls |= {"nvmlInit": lambda: None, "nvmlSystemGetDriverVersion": lambda: "stand-in"}
        self.names = set(calls)
        for name, answer in calls.items():
            monkeypatch.setattr(pynvml, name, self._failing(answer))

    def _failing(self, answer):
        def call(*arguments):
            if self.error:
                raise pynvml.NVMLError(self.error)
            return answer(*arguments)

        return call

    def _new(self, answer):
        def call(*arguments):
            if self.old_driver:
                raise pynvml.NVMLError(pynvml.NVML_ERROR_FUNCTION_NOT_FOUND)
            return answer(*arguments)

        return call

    def _number(self, key, scale=1):
        if found := re.match(r"-?[\d.]+", self.values.get(key) or ""):
            return round(float(found[0]) * scale)
        raise pynvml.NVMLError(pynvml.NVML_ERROR_NOT_SUPPORTED)

    def _memory(self, _, version=None):
        parts = ("Total", "Used", "Free")
        return SimpleNamespace(
            **{part.lower(): self._number(f"FB Memory Usage/{part}", 1 << 20) for part in parts}
        )

    def _reasons(self, _):
        return sum(
            bit
            for bit, (name, _) in _BITS.items()
            if self.values[f"Clocks Event Reasons/{name}"] == "Active"
        )

    def _field(self, field):
        entry = pynvml.c_nvmlFieldValue_t(fieldId=field)
        try:
            if field in _COUNTERS:
                entry.valueType = pynvml.NVML_VALUE_TYPE_UNSIGNED_LONG_LONG
                key = f"Clocks Event Reasons Counters/{_COUNTERS[field]}"
                entry.value.ullVal = self._number(key, 1000)
            else:
                entry.valueType = pynvml.NVML_VALUE_TYPE_SIGNED_INT
                entry.value.siVal = self._number(f"Temperature/{_DEGREES[field]}")
        except pynvml.NVMLError as error:
            entry.nvmlReturn = error.value
        return SimpleNamespace(
            fieldId=field, valueType=entry.valueType, nvmlReturn=entry.nvmlReturn, value=entry.value
        )

    def _running(self, letter):
        return [
            SimpleNamespace(pid=int(pid), usedGpuMemory=int(size.split()[0]) << 20)
            for pid, kind, size in self.processes
            if letter in kind
        ]


def _from_text(text):
    values, section = {}, ""
    for line in text.splitlines():
        key, _, value = (part.strip() for part in line.partition(" : "))
        if len(line) - len(line.lstrip()) <= 4:
            section = values.setdefault(key, value) or key
        else:
            values.setdefault(f"{section}/{key}", value)
    pattern = r"Process ID +: (\d+)\s+Type +: (\S+).*?Used GPU Memory +: (\d+ MiB)"
    return values, re.findall(pattern, text, re.DOTALL)


def _from_xml(text):
    gpu = ElementTree.fromstring(text).find("gpu")
    values = {
        key: next(filter(None, map(gpu.findtext, paths.split("|"))), None)
        for key, paths in _XML.items()
    }
    for name, tag in _BITS.values():
        state = re.search(rf"<clocks_(?:event|throttle)_reason_{tag}>([^<]+)", text)[1]
        values[f"Clocks Event Reasons/{name}"] = state
    keys = ("pid", "type", "used_memory")
    return values, [tuple(map(each.findtext, keys)) for each in gpu.iter("process_info")]
