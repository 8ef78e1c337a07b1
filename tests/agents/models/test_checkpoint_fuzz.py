"""A damaged safetensors file is refused with a reason, or gives weights of the planned size."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.models.checkpoint import LlamaConfig, NotConvertible
from agents.models.converted_weights import plan_weights, quantised_chunks
from tests.agents.models import synthetic_checkpoint as checkpoint

FILES = checkpoint.files()
CONFIG = LlamaConfig.model_validate_json(FILES["config.json"])
SOUND = FILES["model.safetensors"]
DATA_AT = 8 + int.from_bytes(SOUND[:8], "little")
INDEX = json.loads(SOUND[8:DATA_AT])
TENSORS = sorted(INDEX.keys() - {"__metadata__"})
NUMBERS = st.integers(-1, len(SOUND)) | st.integers()
VALUES = st.sampled_from(["F32", "F16", "I8", None, {}, 1e400]) | st.lists(NUMBERS, max_size=3)


@pytest.fixture(scope="module")
def converted(tmp_path_factory):
    path = tmp_path_factory.mktemp("fuzz") / "model.safetensors"

    def convert(content):
        path.write_bytes(content)
        try:
            weights = plan_weights(path, CONFIG)
        except NotConvertible:
            return None
        with path.open("rb") as file, np.errstate(all="ignore"):
            made = [b"".join(quantised_chunks(file, w, CONFIG.head_size)) for w in weights]
        assert list(map(len, made)) == [weight.size_bytes for weight in weights]
        return made

    return convert


@settings(max_examples=150)
@given(st.dictionaries(st.integers(0, DATA_AT - 1), st.integers(0, 255), min_size=1, max_size=3))
def test_changed_bytes_in_the_index_never_crash(converted, changes):
    content = bytearray(SOUND)
    for place, byte in changes.items():
        content[place] = byte
    converted(content)


@settings(max_examples=150)
@given(st.sampled_from(TENSORS), st.sampled_from(["dtype", "shape", "data_offsets"]), VALUES)
def test_an_entry_that_contradicts_itself_never_gives_other_weights(converted, name, key, value):
    index = json.dumps(INDEX | {name: INDEX[name] | {key: value}}).encode()
    made = converted(len(index).to_bytes(8, "little") + index + SOUND[DATA_AT:])
    # Two types of one width can't be told apart.
    assert made is None or value == "F16" or made == converted(SOUND)


@given(st.integers(0, len(SOUND) - 1))
def test_a_file_cut_anywhere_is_refused(converted, length):
    assert converted(SOUND[:length]) is None
