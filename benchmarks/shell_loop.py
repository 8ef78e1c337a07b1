"""A run's starts and requests again, from a shell script with curl and nothing else."""

import json
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from agents.builds.machine import Launch
from agents.contract import Sample
from agents.engine.conversation import WARM_UP_FIELDS
from agents.engine.replies import Chunk, read_completion
from agents.engine.server import Server
from agents.host import Timeouts
from agents.progress import Progress
from agents.workloads.requests import requests_for
from agents.workloads.suites import WARM_UP_PROMPT
from benchmarks.workbench import Run, free_port, now
from orchestrator.reports.attempts import AttemptLog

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
        self._templated: dict[str, str] = {}

    def replay(self, run: Run) -> Replay:
        port = free_port()
        lines = [f"url=http://127.0.0.1:{port}", _FUNCTIONS]
        for number, attempt in enumerate(run.attempts):
            argv = list(attempt.command)
            argv[argv.index("--port") + 1] = str(port)
            lines.append(shlex.join(["serve", *map("=".join, attempt.env.items()), *argv]))
            for position, body in enumerate(self._bodies(run, attempt)):
                streamed = body | {"cache_prompt": False, "stream": True, "return_tokens": True}
                (self._folder / f"{number}-{position}.json").write_text(json.dumps(streamed))
                lines.append(f"ask {number}-{position}")
            lines.append("stop")
        (self._folder / "loop.sh").write_text("\n".join(lines))
        began_s = now()
        subprocess.run(["sh", "loop.sh"], cwd=self._folder, check=True)
        wall_s = now() - began_s
        return Replay(wall_s, [self._samples(n, each) for n, each in enumerate(run.attempts)])

    def _bodies(self, run: Run, attempt: AttemptLog) -> list[dict[str, object]]:
        """The warm-up, then the timed requests."""
        [point], device = run.plan.points, attempt.devices[0]
        [planned] = (each for each in run.plan.configs if each.name == attempt.config)
        config = run.plan.resolve(planned, device)
        requests = requests_for(point, attempt.round)
        asked = [({**WARM_UP_FIELDS}, WARM_UP_PROMPT)]
        asked += [(request.fields(config), request.prompt.text) for request in requests]
        self._apply_template(attempt, {text for _, text in asked} - self._templated.keys())
        return [{**fields, "prompt": self._templated[text]} for fields, text in asked]

    def _apply_template(self, attempt: AttemptLog, texts: set[str]) -> None:
        """Beforehand, so that the loop does not pay for it."""
        if not texts:
            return
        server = Server(Timeouts(), Progress())
        with server.running(Launch(attempt.command, attempt.env)), server.connected() as client:
            self._templated |= {text: client.chat_prompt(text, None) for text in texts}

    def _samples(self, number: int, attempt: AttemptLog) -> list[Sample]:
        samples = []
        for position, sample in enumerate(attempt.measurements[0].samples, start=1):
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
