"""One trial by a plain function call: no Ray, no store."""

from agents.builds.pinning import pin_bin
from agents.devices.cpu import CpuReader
from agents.devices.discovery import discover
from agents.engine.command import context_tokens_for
from agents.guards.readiness import Readiness
from agents.protocol.builds import BuildRequest
from agents.protocol.config import Config, Point
from agents.protocol.models import ModelRequest
from agents.protocol.orders import Trial
from agents.system.progress import Progress
from agents.trial.attempt import run_trial
from agents.trial.hardware import Hardware
from agents.trial.preflight import make_ready
from agents.trial.refusals import check
from orchestrator.spec.load import load_host_settings

SHORT = Point(name="mixed", suite="mixed", tokens=16, limit=2)


def config_of(lab, *, draft=None, backend=None, **fields):
    return Config(
        build=BuildRequest(source=pin_bin(lab.bin, Progress()), backend=backend),
        model=ModelRequest(path=str(lab.folder / "target.gguf")),
        draft=draft and ModelRequest(path=str(lab.folder / draft)),
        **fields,
    )


def attempt(lab, *, points=(SHORT,), preflight=True, progress=None, asked=None, cpu=None, **fields):
    """`asked` holds further fields of the Trial."""
    host, config = load_host_settings(), config_of(lab, **fields)
    readers = lab.readers or discover(host.name).readers[-1:]
    hardware = Hardware(host, tuple(readers), Readiness(host.guards), cpu or CpuReader(host.name))
    ready = make_ready(config, hardware, Progress())
    if preflight:
        check(config, ready, points)
    trial = Trial(
        attempt_id="a1",
        label="test",
        config=config,
        points=points,
        context_tokens=context_tokens_for(config, points),
        **asked or {},
    )
    return run_trial(trial, ready, hardware, progress or Progress())
