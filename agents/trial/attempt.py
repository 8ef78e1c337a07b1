"""One attempt at one trial: guard, serve, measure. It needs neither Ray nor a database."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Literal

from agents.builds.containers import server_command
from agents.engine.bench import follow, read_row
from agents.engine.bench_flags import bench_arguments, drops_flash_attention, server_like_bench
from agents.engine.command import server_arguments
from agents.engine.conversation import Conversation
from agents.engine.environment import server_environment
from agents.engine.failures import ServerFailure, check_no_config_file, explain_no_speculation
from agents.engine.server import Logs, Server
from agents.engine.thinking import explain_no_thinking
from agents.guards.findings import Finding
from agents.guards.offload import check_offload, read_placement
from agents.guards.readiness import soak
from agents.guards.sampler import Placement
from agents.guards.watch import Watch
from agents.models.header import header_of
from agents.models.memory import MemoryEstimate
from agents.protocol.attempt import Attempt, Cause, Measurement, Sample, Setting
from agents.protocol.config import Point
from agents.protocol.devices import Telemetry
from agents.protocol.orders import Trial
from agents.protocol.sizes import slots_for, whole_number
from agents.protocol.speculation import speculates
from agents.system.errors import Interrupted, PaddockError
from agents.system.progress import Activity, Progress
from agents.trial.hardware import Hardware
from agents.trial.memory_check import check_fit, held_by_others, memory_needed
from agents.trial.preflight import Ready
from agents.trial.server_starts import ServerStart, server_starts
from agents.trial.template_room import Outgrown, TemplateRoom
from agents.trial.untimed import Untimed


class _Misplaced(Exception):
    def __init__(self, finding: Finding) -> None:
        self.finding = finding


def run_trial(trial: Trial, ready: Ready, hardware: Hardware, progress: Progress) -> Attempt:
    """Whatever the server does, the answer is an Attempt that says so."""
    return _Run(trial, ready, hardware, progress).attempt()


def _cause_of(findings: Sequence[Finding]) -> Cause:
    passing = {finding.kind for finding in findings if finding.transient}
    if not passing:
        return "misplaced"
    return "shared" if passing <= {"foreign_process", "paging"} else "throttled"


class _Run:
    def __init__(self, trial: Trial, ready: Ready, hardware: Hardware, progress: Progress) -> None:
        self._trial = trial
        self._ready = ready
        self._hardware = hardware
        self._progress = progress
        self._readers = hardware.readers[: trial.config.cards]
        self._started_at = datetime.now(UTC)
        self._began = time.monotonic()
        self._server = Server(hardware.host.timeouts, progress)
        self._watch = Watch(
            self._readers, hardware.host.guards, self._began, self._overheat, hardware.cards_host
        )
        self._too_hot = False
        self._setting = Setting(
            devices=hardware.devices[: trial.config.cards],
            prepared=ready.prepared,
            asked_context_tokens=trial.context_tokens,
            notes=ready.notes,
        )
        self._starts = server_starts(trial)
        self._room = TemplateRoom(trial, ready.prepared)
        self._timed = 0
        self._peak_bytes: dict[str, int] = {}
        self._logs = Logs()
        self._notes = set[str]()
        self._slowed_by_heat = False
        self._untimed = Untimed(trial, progress)
        self._samples: dict[str, list[Sample]] = {point.name: [] for point in trial.points}

    def attempt(self) -> Attempt:
        try:
            check_fit(self._trial, self._ready, self._need, self._hardware)
        except Interrupted:
            return self._result("failed", "stopped", "Stopped before it finished.", Telemetry())
        except PaddockError as refusal:
            if intrusion := held_by_others(self._readers, self._hardware.host):
                return self._result("rejected", "shared", intrusion.message, Telemetry())
            return self._result("failed", "does_not_fit", str(refusal), Telemetry())
        findings: list[Finding] = []
        failure = None
        try:
            with self._watch:
                self._measure()
            self._untimed.score()
        except Interrupted:
            return self._result("failed", "stopped", "Stopped before it finished.", Telemetry())
        except _Misplaced as misplaced:
            findings.append(misplaced.finding)
        except ServerFailure as error:
            failure = error
        except PaddockError as error:
            failure = ServerFailure("load_failed", str(error))
        findings += self._watch.findings()
        self._slowed_by_heat = any(finding.kind == "thermal" for finding in findings)
        if self._trial.sustained or not self._trial.points:
            findings = [finding for finding in findings if finding.kind != "thermal"]
        telemetry = self._watch.telemetry()
        telemetry = telemetry.model_copy(update={"unchecked": (*telemetry.unchecked, *self._notes)})
        # A disturbance comes first: a failure beside a foreign process may not be the config's.
        if findings and (failure is None or any(finding.transient for finding in findings)):
            reason = " ".join(finding.message for finding in findings)
            return self._result("rejected", _cause_of(findings), reason, telemetry)
        if failure:
            failed = self._result("failed", failure.cause, str(failure), telemetry)
            return failed.model_copy(update={"killed": failure.killed})
        return self._result("ok", None, None, telemetry)

    @cached_property
    def _need(self) -> MemoryEstimate:
        return memory_needed(self._trial, self._ready)

    def _measure(self) -> None:
        for number, start in enumerate(self._starts):
            if start.cools_first and not self._trial.sustained:
                self._hardware.readiness.wait(self._readers, self._progress, thorough=False)
            if start.bench:
                self._bench(number, start.bench)
            else:
                self._serve_with_room(number, start)

    def _serve_with_room(self, number: int, planned: ServerStart) -> None:
        for start in self._room.starts_for(planned):
            setting = self._setting
            try:
                self._serve(number, start)
            except Outgrown:
                self._setting = setting
                self._serve_with_room(number, start)

    def _serve(self, number: int, start: ServerStart) -> None:
        with self._serving(number, start) as conversation:
            for wave_number, wave in enumerate(start.waves, start=self._timed):
                self._report_timed()
                samples = conversation.measure(wave, wave_number, self._watch.measuring)
                self._samples[wave[0].point.name] += samples
                self._timed += 1
            if start.waves:
                self._note_memory(start.waves[0][0].point)
            self._untimed.check_output(conversation, start.output_tasks)
            if start.untimed:
                self._untimed.ask(conversation)
        for samples in self._samples.values():
            samples[:] = conversation.with_logged_steps(samples, self._server.log)

    def _report_timed(self) -> None:
        total = sum(len(start.waves) + bool(start.bench) for start in self._starts)
        self._progress.report(Activity(label=self._trial.label, done=self._timed, total=total))

    def _bench(self, number: int, point: Point) -> None:
        config, ready = self._trial.config, self._ready
        help_text, names = ready.bench_help(), ready.pin.names
        argv = bench_arguments(config, ready.prepared, help_text, names, point)
        server = server_like_bench(config, ready.prepared, ready.dialect, help_text, names, point)
        self._note(like_bench=self._setting.like_bench | {point.name: tuple(server)})
        if drops_flash_attention(config, help_text, ready.dialect):
            note = "flash-attn: off by default in this build's llama-bench, unlike in its server"
            self._note(notes=(*ready.notes, note))

        @contextmanager
        def guarded() -> Iterator[None]:
            self._check_load()
            with self._watch.measuring():
                yield

        def unmeasured() -> None:
            commands = self._setting.commands
            with self._running(argv, is_usual=False):
                follow(self._server.lines(), nullcontext)
            self._note(commands=commands)

        self._soak(unmeasured)
        self._report_timed()
        with self._running(argv, is_usual=False):
            row = follow(self._server.lines(), guarded)
            ended_s = time.monotonic() - self._began
        self._note_memory(point)
        repetitions = point.llama_bench.repetitions if point.llama_bench else None
        self._samples[point.name] += read_row(row, number, ended_s, repetitions)
        self._timed += 1

    def _note_memory(self, point: Point) -> None:
        if peak_bytes := self._watch.latest_peak_bytes():
            self._peak_bytes[point.name] = max(peak_bytes, self._peak_bytes.get(point.name, 0))

    def _soak(self, work: Callable[[], None]) -> None:
        if self._trial.sustained:
            self._progress.report(Activity(label=f"{self._trial.label}, heating the device"))
            is_first = self._trial.round_number == 0
            soak(self._readers, self._hardware.host.guards, work, thorough=is_first)

    def _overheat(self) -> None:
        self._too_hot = True
        self._server.kill()

    @contextmanager
    def _serving(self, number: int, start: ServerStart) -> Iterator[Conversation]:
        config, ready = self._trial.config, self._ready
        argv = server_arguments(
            config,
            ready.prepared,
            ready.dialect,
            ready.pin.names,
            start.context_tokens,
            start.slots,
        )
        # A server that times nothing must not pass for the one that gave the figures.
        is_usual = bool(start.waves) and start.slots == slots_for(config, 1)
        launched = time.monotonic()
        with self._running(argv, is_usual), self._server.connected() as client:
            self._note(load_s=max(time.monotonic() - launched, self._setting.load_s or 0))
            self._check_load()
            self._room.check(start, client)
            if self._setting.command == tuple(argv):
                self._note(context_tokens=client.context_tokens())
            conversation = Conversation(
                client,
                config,
                ready.dialect,
                start.slots,
                number,
                self._began,
                bool(ready.pin.names),
            )
            if start.waves:
                self._soak(lambda: conversation.warm_up(start.waves))
            if not start.output_tasks:
                conversation.warm_up(start.waves)
            if not start.output_tasks and speculates(config) and client.is_speculating() is False:
                raise explain_no_speculation(self._server.log)
            asks_thinking = any(wave[0].point.thinking is not None for wave in start.waves)
            if asks_thinking and not conversation.switches_thinking():
                self._notes.add(explain_no_thinking(config, ready.prepared, ready.dialect))
            yield conversation

    @contextmanager
    def _running(self, argv: Sequence[str], is_usual: bool) -> Iterator[None]:
        prepared = self._ready.prepared
        env = server_environment(prepared.build, self._trial.config.env, self._ready.pin.env)
        self._note(commands=(*self._setting.commands, tuple(argv)))
        if is_usual or not self._setting.command:
            self._note(command=tuple(argv), env=env, nice=os.getpriority(os.PRIO_PROCESS, 0))
        models = [header_of(file) for file in (prepared.model, prepared.draft) if file]
        mounts = [shard for model in models for shard in model.shards]
        mounts += map(Path, prepared.file_sha256)
        devices, builds = self._setting.devices, self._hardware.host.builds
        try:
            with (
                server_command(prepared.build, argv, env, devices, mounts, builds) as launch,
                self._server.running(launch) as child_pid,
            ):
                try:
                    self._watch.server_started(launch.server_pid(child_pid) or child_pid)
                    # The alarm comes once, and may have come before this server was there.
                    if self._too_hot:
                        self._server.kill()
                    yield
                finally:
                    self._watch.server_stopping()
        finally:
            self._logs.add(argv, self._server.log)

    def _check_load(self) -> None:
        log = self._server.log
        self._watch.server_loaded(self._note_placement(log))
        check_no_config_file(log)
        layers = whole_number(self._trial.config.flags, "n-gpu-layers")
        if finding := check_offload(log, self._ready.pin, self._setting.devices, layers):
            raise _Misplaced(finding)

    def _note_placement(self, log: str) -> Placement | None:
        if (cpu := self._hardware.cards_host) is None:
            return None
        devices, need = self._setting.devices, self._need
        placement = read_placement(log, self._ready.pin, devices, need.weights_bytes)
        if not (placement.on_host or need.host_floor_bytes):
            return placement
        named = {"host_cpu": cpu.device.model}
        self._note(devices=tuple(device.model_copy(update=named) for device in devices))
        return replace(placement, on_host=True)

    def _note(self, **facts: object) -> None:
        self._setting = self._setting.model_copy(update=facts)

    def _result(
        self,
        outcome: Literal["ok", "rejected", "failed"],
        cause: Cause | None,
        reason: str | None,
        telemetry: Telemetry,
    ) -> Attempt:
        return Attempt(
            id=self._trial.attempt_id,
            outcome=outcome,
            cause=cause,
            reason=reason,
            started_at=self._started_at,
            duration_s=time.monotonic() - self._began,
            setting=self._setting,
            log=self._logs.text(self._setting.command),
            telemetry=telemetry,
            canary=tuple(self._untimed.canary),
            answers=tuple(self._untimed.answers),
            transcripts=tuple(self._untimed.transcripts),
            outputs=self._untimed.outputs,
            slowed_by_heat=self._slowed_by_heat,
            measurements=tuple(
                Measurement(
                    point=point,
                    samples=tuple(samples),
                    peak_memory_bytes=self._peak_bytes.get(point),
                )
                for point, samples in self._samples.items()
                if samples
            ),
        )
