"""`paddock inspect`."""

from agents.models.summary import ModelSummary
from orchestrator.reports.inspection import Inspection
from orchestrator.reports.terminal import figures
from orchestrator.reports.terminal.page import Page


def print_inspection(page: Page, report: Inspection) -> None:
    models = [report, report.draft] if report.draft else [report]
    columns = [_facts(model) for model in models]
    page.table(
        ["", "model", "drafter"][: len(models) + 1],
        [[name, *(column[name] for column in columns)] for name in columns[0]],
        foldable=(1, 2),
    )
    for model in models:
        if model.unknown_tensor_types:
            ids = ", ".join(map(str, model.unknown_tensor_types))
            page.sentences(
                [f"{model.path} has tensor types {ids}: it needs the fork that made it."]
            )
    if report.draft:
        ability = "can't" if report.problems else "can"
        page.heading(f"The drafter {ability} serve the model.")
        page.sentences(report.problems)


def _facts(model: ModelSummary) -> dict[str, str]:
    tokenizer = "/".join(filter(None, (model.tokenizer, model.pre_tokenizer)))
    facts = {
        "name": model.name,
        "architecture": model.architecture,
        "parameters": f"{model.parameters:,}",
        "blocks": model.blocks,
        "context": model.context_length,
        "quantisation": model.quantisation,
        "tensors": ", ".join(f"{count} {name}" for name, count in model.tensor_types.items()),
        "size": f"{figures.size(model.size_bytes)} in {figures.counted(model.shards, 'file')}",
        "vocabulary": model.vocabulary_size and f"{model.vocabulary_size:,}",
        "tokenizer": tokenizer or None,
        "bos id": model.bos_token_id,
        "eos id": model.eos_token_id,
        "chat template": "yes" if model.has_chat_template else "no",
        "MTP head": "yes" if model.has_mtp_head else "no",
    }
    return {name: figures.UNKNOWN if fact is None else str(fact) for name, fact in facts.items()}
