"""The server that an image ships, copied out so that it is hashed and kept like any other `bin`."""

import tempfile
from pathlib import Path

from agents.builds.commands import follow
from agents.builds.container_engine import mount
from agents.builds.images import Image
from agents.system import folders
from agents.system.errors import InputError
from agents.system.frozen import content_hash
from agents.system.locks import hold
from agents.system.progress import Progress

# Its arguments are the program and the folder to fill. llama.cpp's own images use /app.
_COPY = r"""
for place in "$(command -v "$1")" "/app/$1" "/$1"; do [ -f "$place" ] && break; done
[ -f "$place" ] || { echo "it has no $1"; exit 1; }
home=$(dirname "$(readlink -f "$place")")
cp -L "$place" "$2/${1##*/}" || exit 1
{
  ldd "$place" 2>/dev/null | sed -n 's/.* => \(.*\) (0x.*/\1/p'
  for file in "$home"/llama-bench "$home"/llama-fit-params "$home"/lib*.so*; do echo "$file"; done
} | while read -r file; do
  case ${file##*/} in llama-*|libllama*|libggml*|libmtmd*)
    [ ! -f "$file" ] || [ -e "$2/${file##*/}" ] || cp -L "$file" "$2" || exit 1
  esac
done
"""


def copied_from(image: Image, program: str, progress: Progress) -> Path:
    """The copy of `program`, with llama.cpp's libraries beside it."""
    folder = folders.cache().resolve() / "programs" / content_hash([image.id, program])[:24]
    with hold(folder / "copy.lock", f"another copy of {program}", progress):
        if not (folder / "bin").is_dir():
            with tempfile.TemporaryDirectory(dir=folder) as scratch:
                (draft := Path(scratch, "bin")).mkdir()
                _copy(image, program, draft, progress)
                draft.rename(folder / "bin")
    return folder / "bin" / Path(program).name


def _copy(image: Image, program: str, folder: Path, progress: Progress) -> None:
    argv = ["sh", "-c", _COPY, "sh", program, str(folder)]
    flags = ["--network=none", mount(folder, writable=True)]
    with image.engine.container(image.id, argv, {}, flags) as launch:
        label = f"Copying {program} out of its image"
        status, said = follow(launch.argv, launch.env, folder.with_name("log"), label, progress)
    if status:
        cause = " ".join(said.strip().splitlines()[-2:])
        raise InputError(
            f"Could not copy {program} out of the image: {cause}. Give its path in the image, as "
            "in `bin: image:/app/llama-server`."
        )
