"""A synthetic one-block Llama as the hub would hold it, and what transformers computes from it."""

import json
import math

import numpy as np

WIDTH, HEADS, KV_HEADS, HEAD, INNER, ROPE_BASE = 128, 4, 2, 32, 64, 100
TOKENS = ["<|im_start|>", "<|im_end|>", *map(chr, range(33, 127)), "Ġ", "Ċ", "ab"]
CONFIG = {
    "architectures": ["LlamaForCausalLM"],
    "vocab_size": len(TOKENS) + 1,
    "hidden_size": WIDTH,
    "intermediate_size": INNER,
    "num_hidden_layers": 1,
    "num_attention_heads": HEADS,
    "num_key_value_heads": KV_HEADS,
    "rms_norm_eps": 1e-5,
    "rope_theta": ROPE_BASE,
    "rope_scaling": None,
    "tie_word_embeddings": False,
}
_BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "use_regex": True}
TOKENIZER = {
    "added_tokens": [{"id": id_, "content": TOKENS[id_], "special": True} for id_ in (0, 1)],
    "pre_tokenizer": {
        "type": "Sequence",
        "pretokenizers": [{"type": "Digits", "individual_digits": True}, _BYTE_LEVEL],
    },
    "model": {"type": "BPE", "vocab": {t: n for n, t in enumerate(TOKENS)}, "merges": [["a", "b"]]},
}
_SETTINGS = {"bos_token": "<|im_start|>", "eos_token": {"content": "<|im_end|>"}}
_BLOCK = "model.layers.0"


def weights():
    shapes = {
        "model.embed_tokens": (CONFIG["vocab_size"], WIDTH),
        f"{_BLOCK}.input_layernorm": (WIDTH,),
        f"{_BLOCK}.self_attn.q_proj": (WIDTH, WIDTH),
        f"{_BLOCK}.self_attn.k_proj": (KV_HEADS * HEAD, WIDTH),
        f"{_BLOCK}.self_attn.v_proj": (KV_HEADS * HEAD, WIDTH),
        f"{_BLOCK}.self_attn.o_proj": (WIDTH, WIDTH),
        f"{_BLOCK}.post_attention_layernorm": (WIDTH,),
        f"{_BLOCK}.mlp.gate_proj": (INNER, WIDTH),
        f"{_BLOCK}.mlp.up_proj": (INNER, WIDTH),
        f"{_BLOCK}.mlp.down_proj": (WIDTH, INNER),
        "model.norm": (WIDTH,),
        "lm_head": (CONFIG["vocab_size"], WIDTH),
    }
    # The legacy generator, because numpy promises that its numbers never change.
    random = np.random.RandomState(0)
    made = {}
    for name, shape in shapes.items():
        # Multiples of 1/512, or of 1/64 for a norm: exact in BF16, F16 and F32 alike.
        steps = random.randint(-100, 100, math.prod(shape)).reshape(shape)
        made[f"{name}.weight"] = steps / 512 if len(shape) == 2 else 1 + steps // 4 / 64
    return made


def safetensors(tensors, dtype="BF16"):
    index, data = {"__metadata__": {"format": "pt"}}, b""
    for name, values in sorted(tensors.items()):
        stored = values.astype("<f2" if dtype == "F16" else "<f4")
        raw = (stored.view("<u2")[..., 1::2] if dtype == "BF16" else stored).tobytes()
        span = [len(data), len(data) + len(raw)]
        index[name] = {"dtype": dtype, "shape": values.shape, "data_offsets": span}
        data += raw
    text = json.dumps(index).encode()
    return len(text).to_bytes(8, "little") + text + data


def files(config=None, tokenizer=None, settings=None):
    return {
        "config.json": json.dumps(CONFIG | (config or {})).encode(),
        "tokenizer.json": json.dumps(TOKENIZER | (tokenizer or {})).encode(),
        "tokenizer_config.json": json.dumps(_SETTINGS | (settings or {})).encode(),
        "model.safetensors": safetensors(weights()),
    }


def next_token_logprobs(ids):
    """LlamaForCausalLM's forward pass."""
    named = {name.split(".")[-2]: values for name, values in weights().items()}

    def norm(x, name):
        return x / np.sqrt((x**2).mean(-1, keepdims=True) + 1e-5) * named[name]

    def softmax(x):
        return np.exp(x) / np.exp(x).sum(-1, keepdims=True)

    def rotated(x):
        angles = np.outer(range(len(ids)), ROPE_BASE ** -(np.arange(0, HEAD, 2) / HEAD))
        angles = np.tile(angles, 2)[:, None]
        first, second = np.split(x, 2, axis=-1)
        return x * np.cos(angles) + np.concatenate([-second, first], -1) * np.sin(angles)

    x = named["embed_tokens"][ids]
    normed = norm(x, "input_layernorm")
    q, k, v = ((normed @ named[f"{p}_proj"].T).reshape(len(ids), -1, HEAD) for p in "qkv")
    k, v = (np.repeat(each, HEADS // KV_HEADS, axis=1) for each in (rotated(k), v))
    attention = softmax(np.einsum("hd,thd->ht", rotated(q)[-1], k) / HEAD**0.5)
    x = x[-1] + named["o_proj"] @ np.einsum("ht,thd->hd", attention, v).ravel()
    gate, up = (named[f"{p}_proj"] @ norm(x, "post_attention_layernorm") for p in ("gate", "up"))
    x = x + named["down_proj"] @ (gate / (1 + np.exp(-gate)) * up)
    return np.log(softmax(named["lm_head"] @ norm(x, "norm")))
