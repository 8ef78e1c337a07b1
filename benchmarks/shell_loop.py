"""A run's starts and requests again, from a shell script with curl and nothing else."""

import json
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from agents.builds.machine import Launch
from agents.engine.conversation import Body, Conversation
from agents.engine.dialect import Dialect
from agents.engine.replies import Chunk, read_completion
from agents.engine.server import Server, ask_binary
from agents.protocol.attempt import Sample
from agents.protocol.host_settings import Timeouts
from agents.system.progress import Progress
from agents.workloads.requests import waves_for
from benchmarks.workbench import Run, free_port, now
from orchestrator.results.attempts import AttemptLog

_FUNCTIONS = """set -e
trap 'kill $! 2>/dev/null || true' EXIT
serve() {
    env -i "$@" >server.log 2>&1 &
    until curl -sf --noproxy '*' -o /dev/null "$url/health"; do kill -0 $!; sleep 0.02; done
}
ask() { curl -sf --noproxy '*' -o "$1.reply" --data-binary "@$1.json" "$url/completion"; }
stop() { kill $!; wait $!; }
"""


@dataclass(frozen=True)
class Replay:
    wall_s: float
    samples: list[list[Sample]]
    """For each of the run's attempts, its samples with this replay's counts, clocks and tokens."""


class ShellLoop:
    def __init__(self, folder: Path) -> None:
        if not shutil.which("curl"):
            sys.exit("The shell loop needs curl. Install it.")
        self._folder = folder
        self._asked: dict[tuple[object, ...], list[Body]] = {}

    def replay(self, run: Run) -> Replay:
        port = free_port()
        lines = [f"url=http://127.0.0.1:{port}", _FUNCTIONS]
        for number, attempt in enumerate(run.attempts):
            argv = list(attempt.command)
            argv[argv.index("--port") + 1] = str(port)
            lines.append(shlex.join(["serve", *map("=".join, attempt.env.items()), *argv]))
            bodies = self._bodies(run, attempt)
            # The warm-up's positions are negative.
            first = len(attempt.measurements[0].samples) - len(bodies)
            for position, body in enumerate(bodies, start=first):
                streamed = body | {"cache_prompt": False, "stream": True, "return_tokens": True}
                (self._folder / f"{number}-{position}.json").write_text(json.dumps(streamed))
                lines.append(f"ask {number}-{position}")
            lines.append("stop")
        (self._folder / "loop.sh").write_text("\n".join(lines))
        began_s = now()
        subprocess.run(["sh", "loop.sh"], cwd=self._folder, check=True)
        wall_s = now() - began_s
        return Replay(wall_s, [self._samples(n, each) for n, each in enumerate(run.attempts)])

    def _bodies(self, run: Run, attempt: AttemptLog) -> list[Body]:
        """The warm-up, then the timed requests. Made beforehand, so the loop does not pay."""
        [point], device = run.plan.points, attempt.devices[0]
        [planned] = (each for each in run.plan.configs if each.name == attempt.config)
        config = run.plan.resolve(planned, device)
        key = config.model_dump_json(), point.model_dump_json(), attempt.round
        if key in self._asked:
            return self._asked[key]
        waves = waves_for(point, attempt.round)
        help_text = ask_binary([attempt.command[0], "--help"], attempt.env, Progress())
        server = Server(Timeouts(), Progress())
        with server.running(Launch(attempt.command, attempt.env)), server.connected() as client:
            dialect, on_card = Dialect.from_help(help_text), device.backend != "cpu"
            conversation = Conversation(client, config, dialect, 1, 0, 0, on_card)
            self._asked[key] = [body for [body] in conversation.warm_up_requests(waves)] + [
                request.fields(config)
                | {"prompt": client.chat_prompt(request.prompt.text, point.thinking)}
                for [request] in waves
            ]
        return self._asked[key]

    def _samples(self, number: int, attempt: AttemptLog) -> list[Sample]:
        samples = []
        for position, sample in enumerate(attempt.measurements[0].samples):
            data = (self._folder / f"{number}-{position}.reply").read_bytes()
            reply = read_completion([Chunk(0, data)])
            timings = reply.timings
            work = timings.prompt_n, timings.predicted_n
            if work != (sample.prompt_tokens, sample.output_tokens):
                sys.exit(f"The shell loop's request was not Paddock's: {work} tokens in and out.")
            again = {
                "prompt_ms": timings.prompt_ms,
                "decode_ms": timings.predicted_ms,
                "token_ids": reply.token_ids,
            }
            samples.append(sample.model_copy(update=again))
        return samples
