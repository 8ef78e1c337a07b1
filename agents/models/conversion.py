"""Converts a plain Llama checkpoint on the hub to Q8_0, without torch.

The bytes written identify the model in every lane, so they must never change: a test pins them.
That is why the metadata is spelled out here rather than left to `gguf.SpecialVocab`.
"""

import os
import shutil
from pathlib import Path

import gguf

from agents.models.checkpoint import (
    LlamaConfig,
    NotConvertible,
    Tokenizer,
    TokenizerConfig,
    read_as,
)
from agents.models.converted_weights import plan_weights, quantised_chunks
from agents.models.hub import HubFile, Repository
from agents.system.errors import InputError
from agents.system.progress import Activity, Progress


def fetch_and_convert(repository: Repository, folder: Path, name: str, progress: Progress) -> Path:
    """Return `folder`/commit/`name`, which appears whole or not at all."""
    try:
        config = _require(repository, "config.json")
        target = folder / repository.revision / name
        if not target.exists():
            source = target.parent / "checkpoint"
            repository.download(config, source / config.name)
            _convert(repository, source, target, progress)
            shutil.rmtree(source)
    except NotConvertible as reason:
        raise InputError(
            f"{repository.name} can't be converted here: {reason}. Paddock converts only plain "
            "Llama models with SmolLM's tokenizer. Name a GGUF with `file`, or make one with "
            f"llama.cpp's convert_hf_to_gguf.py and name it with `path`.{repository.gguf_choice()}"
        ) from None
    return target


def _convert(repository: Repository, source: Path, target: Path, progress: Progress) -> None:
    def fetched(name: str) -> Path:
        repository.download(_require(repository, name), source / name)
        return source / name

    config = read_as(LlamaConfig, source / "config.json")
    tokenizer = read_as(Tokenizer, fetched("tokenizer.json"))
    settings = read_as(TokenizerConfig, fetched("tokenizer_config.json"))
    template = settings.chat_template
    if repository.find("chat_template.jinja"):
        template = fetched("chat_template.jinja").read_bytes().decode(errors="replace")

    partial = target.with_name(f"{target.name}.partial")
    writer = gguf.GGUFWriter(partial, "llama")
    writer.add_name(repository.name.rpartition("/")[2])
    _add_sizes(writer, config)
    _add_vocabulary(writer, config, tokenizer, settings)
    if template:
        writer.add_string("tokenizer.chat_template", template)
    try:
        label = f"Converting {repository.name}"
        _write(writer, partial, fetched("model.safetensors"), config, label, progress)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _require(repository: Repository, name: str) -> HubFile:
    if file := repository.find(name):
        return file
    raise NotConvertible(f"it has no {name}")


def _add_sizes(writer: gguf.GGUFWriter, config: LlamaConfig) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(2)
    writer.add_vocab_size(config.vocab_size)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.kv_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_dimension_count(config.head_size)
    writer.add_rope_freq_base(config.rope_base)


def _add_vocabulary(
    writer: gguf.GGUFWriter, config: LlamaConfig, tokenizer: Tokenizer, settings: TokenizerConfig
) -> None:
    kind = gguf.TokenType
    by_id = {id_: (text, kind.NORMAL) for text, id_ in tokenizer.model.vocab.items()}
    for added in tokenizer.added_tokens:
        by_id[added.id] = (added.content, kind.CONTROL if added.special else kind.USER_DEFINED)
    if not all(0 <= id_ < config.vocab_size for id_ in by_id):
        raise NotConvertible("its tokenizer has tokens beyond vocab_size")
    tokens = [by_id.get(id_, (f"[PAD{id_}]", kind.UNUSED)) for id_ in range(config.vocab_size)]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([text for text, _ in tokens])
    writer.add_token_types([int(type_) for _, type_ in tokens])
    writer.add_token_merges(
        [merge if isinstance(merge, str) else " ".join(merge) for merge in tokenizer.model.merges]
    )
    id_of: dict[str | None, int] = {text: id_ for id_, (text, _) in by_id.items()}
    for role, fallback, add in (
        ("bos", config.bos_token_id, writer.add_bos_token_id),
        ("eos", config.eos_token_id, writer.add_eos_token_id),
        ("unk", None, writer.add_unk_token_id),
        ("pad", None, writer.add_pad_token_id),
    ):
        if (special := id_of.get(settings.text_of(role), fallback)) in by_id:
            add(special)
    writer.add_add_bos_token(False)
    writer.add_add_space_prefix(False)


def _write(
    writer: gguf.GGUFWriter,
    path: Path,
    safetensors: Path,
    config: LlamaConfig,
    label: str,
    progress: Progress,
) -> None:
    weights = plan_weights(safetensors, config)
    for weight in weights:
        writer.add_tensor_info(
            weight.name, weight.shape, weight.dtype, weight.size_bytes, weight.gguf_type
        )
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
    finally:
        writer.close()

    # Appended here, because the writer takes only whole tensors.
    done, total = 0, sum(weight.size_bytes for weight in weights)
    with safetensors.open("rb") as source, path.open("ab") as file:
        for weight in weights:
            file.write(bytes(-file.tell() % writer.data_alignment))
            for chunk in quantised_chunks(source, weight, config.head_size):
                done += file.write(chunk)
                progress.report(Activity(label=label, done=done, total=total, unit="bytes"))
        file.write(bytes(-file.tell() % writer.data_alignment))
        file.flush()
        os.fsync(file.fileno())
