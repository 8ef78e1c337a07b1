"""What a host and a head tell each other before the host's Ray joins."""

import hashlib
import re
import sys
from importlib.metadata import version
from pathlib import Path

import agents
from agents.system.frozen import Frozen
from orchestrator.cluster.ray_tls import Encryption


class Software(Frozen):
    python: str
    ray: str
    agent_code: str
    """Jobs and results cross as pickles, which say nothing when two commits disagree."""


class Hello(Frozen):
    host: str
    machine_id: str
    software: Software


class Welcome(Frozen):
    ray_address: str
    ray_session: str | None
    """Changes when the head's Ray starts again. None while it is down."""
    store_id: str
    ray_is_shared: bool = False
    """It is an existing cluster, with work of its own."""
    encryption: Encryption = "token"


def software() -> Software:
    """As it is on disk now, which is what the next agent will run."""
    digest = hashlib.sha256()
    for file in sorted(Path(agents.__file__).parent.rglob("*.py")):
        digest.update(file.read_bytes())
    python = "{}.{}".format(*sys.version_info)
    return Software(python=python, ray=version("ray"), agent_code=digest.hexdigest()[:12])


def version_mismatch(program: str, on_head: str, theirs: str, them: str) -> str | None:
    if on_head == theirs:
        return None
    older, newer = (them, on_head) if _numbers(theirs) < _numbers(on_head) else ("the head", theirs)
    return (
        f"The head has {program} {on_head}, and {them} has {theirs}. Upgrade {older} to "
        f"{program} {newer}."
    )


def software_mismatch(ours: Software, hello: Hello) -> str | None:
    theirs = hello.software
    differing_code = (
        f"The head and {hello.host} have different commits of one Paddock version. Upgrade "
        "whichever was installed first, and start it again."
    )
    return (
        version_mismatch("Python", ours.python, theirs.python, hello.host)
        or version_mismatch("Ray", ours.ray, theirs.ray, hello.host)
        or (differing_code if ours.agent_code != theirs.agent_code else None)
    )


def _numbers(written: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", written)]
