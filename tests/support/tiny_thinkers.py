"""Synthetic models that follow a script: each token has one successor, whatever came before."""

from itertools import pairwise

import gguf
import numpy as np

from tests.support.tiny_models import add_vocabulary

_WIDTH, _HEAD = 64, 32
END = "</s>"


def write_scripted_model(path, template, scripts, control=()):
    """Each script is a run of tokens, by their texts. Any other token is followed by the end."""
    texts = [text for text in dict.fromkeys(t for script in scripts for t in script) if text != END]
    texts += [text for text in control if text not in texts]
    kind = gguf.TokenType
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_name("synthetic-scripted")
    writer.add_context_length(8192)
    writer.add_embedding_length(_WIDTH)
    writer.add_block_count(1)
    writer.add_feed_forward_length(_WIDTH)
    writer.add_head_count(_WIDTH // _HEAD)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_chat_template(template)
    special = [(text, kind.CONTROL if text in control else kind.USER_DEFINED) for text in texts]
    first = add_vocabulary(writer, 0, special)
    ids = {END: 2} | {text: first + at for at, text in enumerate(texts)}

    # A dimension for each of the script's tokens, and the last for all others.
    embedding = np.zeros((first + len(texts), _WIDTH), np.float32)
    embedding[:first, -1] = 1
    embedding[first:, : len(texts)] = np.eye(len(texts))
    output = np.zeros_like(embedding)
    output[ids[END], -1] = 1
    for text, successor in (pair for script in scripts for pair in pairwise(script)):
        output[ids[successor], texts.index(text)] = 1
    writer.add_tensor("token_embd.weight", embedding)
    writer.add_tensor("output.weight", output)
    for name in ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"):
        writer.add_tensor(f"{name}.weight", np.ones(_WIDTH, np.float32))
    for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"):
        writer.add_tensor(f"blk.0.{name}.weight", np.zeros((_WIDTH, _WIDTH), np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path
