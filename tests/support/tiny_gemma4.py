"""A synthetic Gemma 4 and its MTP assistant, with random weights, which real llama-server loads."""

import gguf
import numpy as np

from tests.support.tiny_models import SILENT_TOKENS, add_vocabulary

_TARGET_WIDTH, _ASSISTANT_WIDTH, _HEAD = 64, 32, 32


def write_tiny_gemma4(path, *, assistant=False):
    """A sliding block and a full one. The assistant reads the target's keys and values."""
    architecture = "gemma4-assistant" if assistant else "gemma4"
    width = _ASSISTANT_WIDTH if assistant else _TARGET_WIDTH
    writer, dice = gguf.GGUFWriter(path, architecture), np.random.default_rng(0)
    numbers = {"context_length": 8192, "embedding_length": width, "block_count": 2}
    numbers |= {"feed_forward_length": width, "attention.sliding_window": 64}
    numbers |= {"attention.head_count": 1, "attention.head_count_kv": 1}
    for key in ("key_length", "value_length", "key_length_swa", "value_length_swa"):
        numbers[f"attention.{key}"] = _HEAD
    vocabulary = add_vocabulary(writer, 0)
    shapes = {"token_embd": (vocabulary, width), "output_norm": width, "rope_freqs": _HEAD // 2}
    block = dict.fromkeys(("attn_norm", "ffn_norm", "post_attention_norm", "post_ffw_norm"), width)
    block |= dict.fromkeys(("ffn_gate", "ffn_up", "ffn_down"), (width, width))
    block |= {"attn_q": (_HEAD, width), "attn_output": (width, _HEAD)}
    block |= {"attn_q_norm": _HEAD, "layer_output_scale": 1}
    if assistant:
        numbers |= {"embedding_length_out": _TARGET_WIDTH, "nextn_predict_layers": 2}
        shapes["nextn.pre_projection"] = (width, 2 * _TARGET_WIDTH)
        shapes["nextn.post_projection"] = (_TARGET_WIDTH, width)
    else:
        numbers["embedding_length_per_layer_input"] = 0
        shapes["output"] = (vocabulary, width)
        block |= {"attn_k": (_HEAD, width), "attn_v": (_HEAD, width), "attn_k_norm": _HEAD}
    shapes |= {f"blk.{n}.{name}": shape for n in range(2) for name, shape in block.items()}
    for key, number in numbers.items():
        writer.add_uint32(f"{architecture}.{key}", number)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_sliding_window_pattern([True, False])
    for name, shape in shapes.items():
        values = np.ones(shape) if isinstance(shape, int) else dice.normal(0, 0.3, shape)
        if name == "output":
            values[:SILENT_TOKENS] = 0
        writer.add_tensor(f"{name}.weight", values.astype(np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path
