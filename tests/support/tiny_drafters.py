"""Synthetic models of the other ways to draft, which real llama-server loads.

Their blocks barely touch the token's embedding, so that random weights still agree now and then.
"""

import gguf
import numpy as np

from tests.support.tiny_models import SILENT_TOKENS, add_vocabulary

_WIDTH, _HEAD, _HEADS = 64, 32, 2
_MASK_TOKEN = 4


class _File:
    def __init__(self, path, architecture, blocks):
        self.path = path
        self.writer = writer = gguf.GGUFWriter(path, architecture)
        self._dice = np.random.default_rng(0)
        writer.add_name("synthetic-tiny")
        writer.add_context_length(8192)
        writer.add_embedding_length(_WIDTH)
        writer.add_block_count(blocks)
        writer.add_feed_forward_length(2 * _WIDTH)
        writer.add_head_count(_HEADS)
        writer.add_head_count_kv(_HEADS)
        writer.add_layer_norm_rms_eps(1e-5)
        writer.add_rope_dimension_count(_HEAD)
        self.vocabulary = add_vocabulary(writer, 0)
        self.ones("output_norm")

    def matrix(self, rows, columns, spread=None):
        values = self._dice.standard_normal((rows, columns)) * (spread or columns**-0.5)
        return values.astype(np.float32)

    def add(self, name, tensor):
        self.writer.add_tensor(f"{name}.weight", tensor)

    def ones(self, name, size=_WIDTH):
        self.add(name, np.ones(size, np.float32))

    def attention(self, block, query_rows):
        self.add(f"blk.{block}.attn_q", self.matrix(query_rows, _WIDTH))
        for name in ("attn_k", "attn_v"):
            self.add(f"blk.{block}.{name}", self.matrix(_WIDTH, _WIDTH))
        self.add(f"blk.{block}.attn_output", self.matrix(_WIDTH, _WIDTH, 0.05))
        for name in ("attn_q_norm", "attn_k_norm"):
            self.ones(f"blk.{block}.{name}", _HEAD)

    def feed_forward(self, block, norm):
        for name in ("attn_norm", norm):
            self.ones(f"blk.{block}.{name}")
        for name in ("ffn_gate", "ffn_up"):
            self.add(f"blk.{block}.{name}", self.matrix(2 * _WIDTH, _WIDTH))
        self.add(f"blk.{block}.ffn_down", self.matrix(_WIDTH, 2 * _WIDTH, 0.02))

    def close(self):
        self.writer.write_header_to_file()
        self.writer.write_kv_data_to_file()
        self.writer.write_tensors_to_file()
        self.writer.close()
        return self.path


def write_tiny_mtp_model(path):
    """Like Qwen3.5: a recurrent block, an attention block, and an embedded MTP head."""
    file = _File(path, "qwen35", blocks=3)
    writer = file.writer
    writer.add_nextn_predict_layers(1)
    writer.add_rope_dimension_sections([6, 5, 5, 0])
    writer.add_uint32("qwen35.full_attention_interval", 2)
    writer.add_ssm_conv_kernel(4)
    writer.add_ssm_inner_size(_WIDTH)
    writer.add_ssm_state_size(_HEAD)
    writer.add_ssm_time_step_rank(_HEADS)
    writer.add_ssm_group_count(_HEADS)
    output = file.matrix(file.vocabulary, _WIDTH, 0.4)
    output[:SILENT_TOKENS] = 0
    file.add("output", output)
    file.add("token_embd", file.matrix(file.vocabulary, _WIDTH, 1))
    for name, rows, columns in (
        ("attn_qkv", 3 * _WIDTH, _WIDTH),
        ("attn_gate", _WIDTH, _WIDTH),
        ("ssm_conv1d", 3 * _WIDTH, 4),
        ("ssm_beta", _HEADS, _WIDTH),
        ("ssm_alpha", _HEADS, _WIDTH),
    ):
        file.add(f"blk.0.{name}", file.matrix(rows, columns))
    file.add("blk.0.ssm_out", file.matrix(_WIDTH, _WIDTH, 0.05))
    file.ones("blk.0.ssm_norm", _HEAD)
    writer.add_tensor("blk.0.ssm_dt.bias", np.zeros(_HEADS, np.float32))
    writer.add_tensor("blk.0.ssm_a", -np.ones(_HEADS, np.float32))
    for block in range(3):
        file.feed_forward(block, "post_attention_norm")
        if block:
            file.attention(block, 2 * _WIDTH)
    file.add("blk.2.nextn.eh_proj", np.eye(_WIDTH, 2 * _WIDTH, dtype=np.float32))
    file.ones("blk.2.nextn.enorm")
    file.ones("blk.2.nextn.hnorm")
    return file.close()


def write_tiny_dflash_drafter(path):
    """For `write_tiny_model`'s target, whose embeddings and head it borrows."""
    file = _File(path, "dflash", blocks=1)
    file.writer.add_uint32("dflash.block_size", 8)
    file.writer.add_array("dflash.target_layers", [1])
    file.writer.add_mask_token_id(_MASK_TOKEN)
    file.add("fc", file.matrix(_WIDTH, _WIDTH))
    file.ones("enc.output_norm")
    file.attention(0, _WIDTH)
    file.feed_forward(0, "ffn_norm")
    return file.close()
