"""Files laid out as llama.cpp keeps its downloads."""

import hashlib
import os
from pathlib import Path


def put_in_llama_cache(repository, name, content, cache=None, commit="1" * 40):
    folder = Path(cache or os.environ["LLAMA_CACHE"], f"models--{repository.replace('/', '--')}")
    blob = folder / "blobs" / hashlib.sha256(content).hexdigest()
    link, ref = folder / "snapshots" / commit / name, folder / "refs" / "main"
    for file in (blob, link, ref):
        file.parent.mkdir(parents=True, exist_ok=True)
    blob.write_bytes(content)
    ref.write_text(commit)
    link.symlink_to(os.path.relpath(blob, link.parent))
    return link
