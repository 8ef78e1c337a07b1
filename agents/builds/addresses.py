"""Addresses from a spec, checked before they are stored or handed to another program."""

import re

from agents.system.errors import InputError
from agents.system.folders import expand_home

_SECRET_PARAMETER = re.compile(r"[?&][^=&]*(token|sig|key|secret|password|auth)[^=&]*=", re.I)
# git's short form for ssh: a colon before any slash.
_SCP_STYLE = re.compile(r"(\w[\w.-]*@)?\w[\w.-]*:(?!:)[^@\s]+")
# These serve the same path over https. Of any other ssh host, that is unknown.
_FORGE_BY_SSH = re.compile(r"(?:ssh://)?git@(github\.com|gitlab\.com|codeberg\.org)[:/]/?(\S+)")


def git_address(url: str) -> str:
    """The URL, or an absolute path for a repository on this host."""
    _refuse_credentials(url, "let git's credential helper or an ssh key supply them")
    if re.fullmatch(r"(https?|ssh|git|file)://[^-\s]\S*", url):
        return url
    if "://" not in url and _SCP_STYLE.fullmatch(url):
        return url
    if url and "\0" not in url and (path := expand_home(url)).exists():
        return str(path.resolve())
    raise InputError(
        f'"{url}" is neither a git URL (https, ssh, git or file) nor a folder on this host.'
    )


def archive_address(location: str) -> str:
    """The URL, or an absolute path for a file on this host."""
    _refuse_credentials(location, "download the archive yourself and give its path")
    if is_remote(location):
        return location
    if "://" in location.removeprefix("file://"):
        raise InputError(f'"{location}" is neither an http(s) URL nor a file on this host.')
    return str(expand_home(location.removeprefix("file://")).absolute())


def is_remote(location: str) -> bool:
    return location.startswith(("http://", "https://"))


def is_local(url: str) -> bool:
    """Of a git address, which in a report may start at the home folder."""
    return url.startswith(("/", "~", "file://"))


def public_address(remote: str) -> str | None:
    """A clone's remote as a stranger would fetch it: with no login, and without an ssh key."""
    if forge := _FORGE_BY_SSH.fullmatch(remote):
        return f"https://{forge[1]}/{forge[2]}"
    found = re.fullmatch(r"(https?://|git://)(?:[^/]*@)?([^?#@\s]+)", remote)
    return found and found[1] + found[2]


def _refuse_credentials(url: str, remedy: str) -> None:
    scheme, separator, rest = url.partition("://")
    user = (rest if separator else url).partition("/")[0].rpartition("@")[0]
    # ssh's user name is no secret; over http a lone name is usually a token.
    if ":" in user or (user and separator and scheme != "ssh") or _SECRET_PARAMETER.search(url):
        raise InputError(
            "A build's address holds a password or token, which would be stored with every "
            f"result. Remove it and {remedy}."
        )
