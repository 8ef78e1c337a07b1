"""A systemd service, by the quoting rules of systemd.syntax(7) and systemd.service(5)."""

import re

from orchestrator.results.serving import Serving

_BARE = re.compile(r"[\w@%$+=:,./-]+", re.ASCII)
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
# systemd refuses these in a program's path, but for $, which it expands in argv[0] alone.
_NOT_IN_A_PROGRAM = re.compile(r"""[\x00-\x1f\x7f"'\\$]""")

_UNIT = """\
[Unit]
Description={description}
After=network.target

[Service]
{environment}ExecStart={command}
# llama.cpp looks for libraries in its working folder.
WorkingDirectory=/
Restart=on-failure
RestartSec=5

[Install]
WantedBy=default.target
"""


def systemd_unit(serving: Serving, description: str) -> str:
    through_env = ["/usr/bin/env"] if _NOT_IN_A_PROGRAM.search(serving.program) else []
    lines = [[*through_env, serving.program], *serving.by_flag()]
    return _UNIT.format(
        description=_CONTROL.sub(" ", description).replace("%", "%%").rstrip("\\ "),
        # $ means nothing in Environment=, so there it is not doubled.
        environment="".join(f"Environment={_quoted(f'{n}={v}')}\n" for n, v in serving.env.items()),
        command=" \\\n    ".join(
            " ".join(_quoted(word.replace("$", "$$")) for word in line) for line in lines
        ),
    )


def _quoted(word: str) -> str:
    word = word.replace("%", "%%")
    if _BARE.fullmatch(word):
        return word
    word = word.replace("\\", "\\\\").replace('"', '\\"')
    return '"' + _CONTROL.sub(lambda found: f"\\x{ord(found[0]):02x}", word) + '"'
