"""What a trial asks that is not timed: the canary, transcripts, answers and the output check."""

from collections.abc import Sequence

from agents.engine.conversation import Conversation
from agents.protocol.attempt import Agreement, Answer, CanaryAnswer, Reference, Transcript
from agents.protocol.orders import Trial
from agents.system.frozen import content_hash
from agents.system.progress import Activity, Progress
from agents.workloads.requests import requests_to_score, requests_to_transcribe
from agents.workloads.scoring.score import is_correct


class Untimed:
    """A pass is kept whole or not at all: half of a dataset would pass for a smaller one."""

    def __init__(self, trial: Trial, progress: Progress) -> None:
        self._trial = trial
        self._progress = progress
        self._unscored: list[Answer] = []
        self.canary: list[CanaryAnswer] = []
        self.transcripts: list[Transcript] = []
        self.answers: list[Answer] = []
        self._outputs: dict[int, Reference | Agreement] = {}

    @property
    def outputs(self) -> tuple[Reference | Agreement, ...]:
        whole = len(self._outputs) == len(self._trial.output_tasks)
        return tuple(output for _, output in sorted(self._outputs.items())) if whole else ()

    def check_output(self, conversation: Conversation, numbers: Sequence[int]) -> None:
        tasks, check = self._trial.output_tasks, conversation.output_check
        # Points that differ only in how they sample, or in what they time, ask the same here.
        known: dict[str, Reference | Agreement] = {}
        unused = {"point": {"name", "temperature", "metric", "request", "ignore_eos"}}
        for number in numbers:
            self._report("checking output", len(self._outputs), len(tasks))
            point, reference = tasks[number].point, tasks[number].reference
            if (asked := tasks[number].model_dump_json(exclude=unused)) not in known:
                known[asked] = (
                    check.agreement(point, reference)
                    if reference
                    else check.reference(point, tasks[number].prompt)
                )
            self._outputs[number] = known[asked]

    def ask(self, conversation: Conversation) -> None:
        trial = self._trial
        if trial.fills_context:
            conversation.fill_context()
        self.canary = conversation.run_canary(trial.canary_repeats)
        self.transcripts = self._transcribe(conversation)
        scored = [point for point in trial.points if point.name in trial.score_at]
        requests = [request for point in scored for request in requests_to_score(point)]
        for done, request in enumerate(requests):
            self._report("answering", done, len(requests))
            self._unscored.append(conversation.answer(request))

    def score(self) -> None:
        """Once no server runs: generated code and symbolic maths take the CPU."""
        problems = {(at.name, p.id): p for at in self._trial.points for p in at.problems}
        answers = []
        for done, answer in enumerate(self._unscored):
            self._report("scoring", done, len(self._unscored))
            problem = problems[answer.point, answer.problem_id]
            correct = is_correct(problem, answer.text) if problem.scorer else None
            answers.append(answer.model_copy(update={"correct": correct}))
        self.answers = answers

    def _transcribe(self, conversation: Conversation) -> list[Transcript]:
        points = [point for point in self._trial.points if point.name in self._trial.transcribe_at]
        requests = [request for point in points for request in requests_to_transcribe(point)]
        # The points of a temperature sweep all have the same greedy replies.
        known: dict[str, Transcript] = {}
        transcripts = []
        for done, request in enumerate(requests):
            self._report("checking determinism", done, len(requests))
            fields = request.fields(self._trial.config)
            asked = content_hash([request.prompt_sha256, request.point.thinking, fields])
            if asked not in known:
                known[asked] = conversation.transcribe(request)
            labels = {
                "point": request.point.name,
                "problem_id": request.prompt.problem_id,
                "prompt_class": request.prompt.kind,
            }
            transcripts.append(known[asked].model_copy(update=labels))
        return transcripts

    def _report(self, doing: str, done: int, total: int) -> None:
        label = f"{self._trial.label}, {doing}"
        self._progress.report(Activity(label=label, done=done, total=total))
