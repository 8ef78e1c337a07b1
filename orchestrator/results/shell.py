"""Words for a shell."""

import re
import shlex


def quoted(word: str) -> str:
    """A home folder that was left out is written ~, which a shell does not expand in quotes."""
    first, *in_homes = re.split(r"(?:^|(?<=:))~(?=/)", word)
    start = shlex.quote(first) if first or not in_homes else ""
    return start + "".join(f'"$HOME"{shlex.quote(part)}' for part in in_homes)
