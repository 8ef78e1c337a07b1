"""Running git so that neither the caller's environment nor a spec's text can steer it."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from agents.builds.commands import follow
from agents.system.errors import PaddockError
from agents.system.progress import Progress

# Set when Paddock is started from a git hook; they would redirect every command.
_REDIRECTING = re.compile(
    r"GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|PREFIX|\w*OBJECT_DIR\w+|DIFF_OPTS)"
)
_RECEIVED = re.compile(rb"Receiving objects: +\d+% \((\d+)/(\d+)\)")


class GitFailed(PaddockError):
    def __init__(self, command: str, output: str) -> None:
        self.output = output.strip()
        super().__init__(f"git {command} failed: {self.output}")


def git_is_installed() -> bool:
    return shutil.which("git") is not None


def git(
    folder: Path,
    *arguments: str,
    stdin: str = "",
    users_config: bool = False,
    accept: tuple[int, ...] = (0,),
) -> str:
    """Run a local git command in `folder` and return its output.

    In Paddock's own folders the user's configuration is left out: autocrlf or rerere would make
    one commit give different source on different hosts.
    """
    env = _environment()
    if not users_config:
        env = {name: value for name, value in env.items() if not name.startswith("GIT_")} | {
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "XDG_CONFIG_HOME": os.devnull,
            # Inside another repository, `git apply` skips files without a word.
            "GIT_CEILING_DIRECTORIES": str(folder.resolve().parent),
        }
    done = subprocess.run(
        [_program(), *arguments], cwd=folder, env=env, input=stdin.encode(), capture_output=True
    )
    if done.returncode not in accept:
        raise GitFailed(arguments[0], (done.stderr or done.stdout).decode(errors="replace"))
    return os.fsdecode(done.stdout)


def remote_git(repository: Path, *arguments: str, label: str, progress: Progress) -> str:
    """Run a git command that may use the network, with the user's credentials and proxies."""
    options = ["-c", "gc.auto=0", "-c", "maintenance.auto=false"]
    # A transfer that stalls for five minutes is dead, and must not hold up the queue.
    options += ["-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=300"]
    argv = [_program(), f"--git-dir={repository}", *options, *arguments]
    with tempfile.NamedTemporaryFile() as log:
        status, output = follow(
            argv, _environment(), Path(log.name), label, progress, steps=_RECEIVED
        )
    if status:
        complaints = [line for line in output.splitlines() if "% (" not in line and line]
        raise GitFailed(arguments[0], re.sub(r"://[^/\s]*@", "://", " ".join(complaints[-6:])))
    return output


def _program() -> str:
    if program := shutil.which("git"):
        return program
    raise PaddockError(
        "git is not installed, and git sources and patches need it. Install it, for example "
        'with "apt install git".'
    )


def _environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not _REDIRECTING.match(name)} | {
        "LC_ALL": "C",
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_OPTIONAL_LOCKS": "0",
        "GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh",
    }
