"""Batch files and PowerShell, put into the words of a POSIX shell."""

import re
from collections.abc import Callable

_SIGNS = re.compile(
    r"(?im)\.exe\b|[ \t][\^`][ \t]*$|^[ \t]*@echo off|\$env:|%~dp0"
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
    (r"""("[^"\n]*"|'[^'\n]*')|(?<=\s)[$@](\w+)(?=\s|\Z)""", _whole),
    (r"(?i)\$env:(\w+)", r"${\1}"),
    (r"(?im)^[ \t]*(?:cd[ \t]+/d|Set-Location|pushd)\b", "cd"),
    ('`"', r'\\"'),
)


def is_for_windows(text: str) -> bool:
    # A backslash that ends a line is a POSIX shell's, even around a program of Windows.
    return bool(_SIGNS.search(text)) and not re.search(r" \\\n|\A#!", text)


def as_posix(text: str) -> str:
    """But for backslashes, which stay ordinary characters."""
    for pattern, replacement in _CHANGES:
        text = re.sub(pattern, replacement, text)
    # PowerShell's arrays.
    return re.sub(
        r"""=@\(((?:"[^"]*"|'[^']*'|[^)"'])*)\)""",
        lambda array: "=(" + re.sub(r"""("[^"]*"|'[^']*')|,""", r"\1 ", array[1]) + ")",
        text,
    )
