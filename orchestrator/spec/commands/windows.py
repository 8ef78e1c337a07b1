"""Batch files and PowerShell, put into the words of a POSIX shell."""

import re
from collections.abc import Callable

from orchestrator.spec.commands.launch import Remark

REMARK = Remark("assumed", "the syntax of Windows", "so a backslash is an ordinary character")
_SETS = re.compile(
    r'(?i)\bset +(?:/[ap] +)?"?(\w+) *[-+*/]?=|\$(?:env:)?(\w+) *(?:[-+*/]?=|\+\+|--$)'
)
_SIGNS = re.compile(
    r"(?im)^(?:(?![ \t]-).)*\.exe\b|[ \t][\^`][ \t]*$|^[ \t]*@echo off|\$env:|%~dp0"
    r"|%\w+%[\\\"\s]|^[ \t]*\.\\\w|\b[A-Z]:\\\w"
)


def _whole(found: re.Match[str]) -> str:
    return found[1] or f'"${{{found[2]}[@]}}"'


_CHANGES: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    (r"(?im)^[ \t]*(?:@?rem\b|::|@echo\b).*", ""),
    (r"[\^`][ \t]*\n(?:More\? |>> )?", "\\\\\n"),
    (r"(?i)%~dp0|\$PSScriptRoot", "${0%/*}/"),
    (r"(?i)%USERPROFILE%|\$env:USERPROFILE", "${HOME}"),
    (r"(?i)%CD%", "${PWD}"),
    (r"%\*", '"$@"'),
    (r"%(\w+)%", r"${\1}"),
    (r'(?im)^[ \t]*set[ \t]+"(\w+)=(.*)"[ \t]*$', r'export \1="\2"'),
    (r'(?im)^[ \t]*set[ \t]+(\w+)="?((?:.*\\\n)*.*?)"?[ \t]*$', r'export \1="\2"'),
    (r"(?im)(^|;)[ \t]*\$env:(\w+)[ \t]*=[ \t]*", r"\1export \2="),
    (r"(?m)^[ \t]*\$(\w+)[ \t]*=[ \t]*", r"\1="),
    # PowerShell does not split a variable into words.
    (r"""("[^"\n]*"|'[^'\n]*')|(?<=\s)[$@](\w+)(?=\s|\Z)(?! *[-+*/]?=)""", _whole),
    (r"(?i)\$env:(\w+)\b(?! *\+?=)", r"${\1}"),
    (r"(?im)^[ \t]*(?:cd[ \t]+/d|Set-Location|pushd)\b", "cd"),
    ('`"', r'\\"'),
)


def _forgotten(text: str) -> str:
    """A command after which the variables that `text` sets are not known."""
    names = dict.fromkeys(batch or powershell for batch, powershell in _SETS.findall(text))
    return f"read {' '.join(names)}; " if names else ""


def is_for_windows(text: str) -> bool:
    # A backslash that ends a line is a POSIX shell's, even around a program of Windows.
    code = re.sub(r"(?m)(?:^|[ \t])#.*", "", text)
    return bool(_SIGNS.search(code)) and not re.search(r" \\\n|\A#!", text)


def as_posix(text: str) -> str:
    """But for backslashes, which stay ordinary characters."""
    # A label can be reached from any goto.
    skipped = _forgotten("".join(re.split(r"(?i)\bgoto\b", text)[1:]))
    text = re.sub(r"(?m)^[ \t]*:\w.*", skipped, text)
    for pattern, replacement in _CHANGES:
        text = re.sub(pattern, replacement, text)
    # What is left sets a variable under a condition, by a sum or from a prompt.
    text = re.sub(r"(?m)^[^#\n]*", lambda line: _forgotten(line[0]) + line[0], text)
    # PowerShell's arrays.
    return re.sub(
        r"""=@\(((?:"[^"]*"|'[^']*'|[^)"'])*)\)""",
        lambda array: "=(" + re.sub(r"""("[^"]*"|'[^']*')|,""", r"\1 ", array[1]) + ")",
        text,
    )
