"""Commands that start, stop and shrink the cluster."""

from pathlib import Path
from typing import Annotated

import typer

from orchestrator.cli.options import Json, print_json

_Foreground = Annotated[
    bool, typer.Option("--foreground", help="Stay, and log to stderr: for a service manager.")
]


def up(
    listen: Annotated[
        str | None,
        typer.Option(
            metavar="IP", help="Where other hosts reach this one. By default, by its default route."
        ),
    ] = None,
    port: Annotated[
        int, typer.Option(min=1, max=65534, help="For clients and hosts. Ray takes the next.")
    ] = 7710,
    ray: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Use this Ray cluster, not a new one.")
    ] = None,
    unencrypted_ray: Annotated[
        bool,
        typer.Option(
            "--unencrypted-ray",
            help="Accept a --ray without TLS, on which the token crosses the network readable.",
        ),
    ] = False,
    agent: Annotated[bool, typer.Option(help="Whether this machine measures too.")] = True,
    lease: Annotated[
        float,
        typer.Option(
            min=5, metavar="SECONDS", help="How long a silent host keeps its round from others."
        ),
    ] = 90,
    foreground: _Foreground = False,
    as_json: Json = False,
) -> None:
    """Start the head of a cluster on this machine."""
    from orchestrator.cluster import launching
    from orchestrator.render.terminal.page import Page
    from orchestrator.render.terminal.status import print_head_is_up

    options = launching.head_options(listen, port, ray, agent, lease, unencrypted_ray)
    if foreground:
        launching.run_head(options)
        return
    started = launching.start_head(options)
    print_json(started) if as_json else print_head_is_up(Page(), started)


def join(
    address: Annotated[str, typer.Argument(help="As `paddock up` printed it.", show_default=False)],
    token_file: Annotated[
        Path | None, typer.Option(help="A copy of the head's token. Or set PADDOCK_TOKEN_FILE.")
    ] = None,
    foreground: _Foreground = False,
    as_json: Json = False,
) -> None:
    """Lend this machine's cards to a head."""
    from agents.service import membership
    from agents.service.head import Head, checked_address
    from orchestrator.cluster import launching
    from orchestrator.render.terminal.page import Page
    from orchestrator.render.terminal.status import print_joined

    token = token_file.absolute() if token_file else membership.token_file()
    head = Head(address=checked_address(address), token_file=token)
    if foreground:
        launching.run_host(head)
        return
    started = launching.start_host(head)
    print_json(started) if as_json else print_joined(Page(), started)


def down(as_json: Json = False) -> None:
    """Stop what `up` or `join` started on this machine."""
    from orchestrator.cluster import launching

    member = launching.stop()
    if as_json:
        print_json({"stopped": member and member.role})
    elif member is None:
        print("Neither `paddock up` nor `paddock join` is running here.")
    elif member.role == "head":
        print("Stopped the head. Its hosts come back by themselves at the next `paddock up`.")
    else:
        print(f"Left the cluster at {member.head.address}.")


def drain(
    host: Annotated[str, typer.Argument(help="As `paddock status` names it.", show_default=False)],
    wait: Annotated[bool, typer.Option("--wait", help="Return only once it is idle.")] = False,
    as_json: Json = False,
) -> None:
    """Let a host finish its round, and give it no more."""
    import time

    from orchestrator import api
    from orchestrator.render.terminal.page import Page

    while (is_busy := api.drain(host)) and wait:
        time.sleep(2)
    if as_json:
        print_json({"host": host, "state": "draining" if is_busy else "drained"})
    else:
        state = "is finishing its round, and gets no more" if is_busy else "is drained"
        Page().line(f"{host} {state}. `paddock undrain {host}` puts it back.")


def undrain(
    name: Annotated[str, typer.Argument(metavar="HOST|CARD", help="A host's name or a card's id.")],
    as_json: Json = False,
) -> None:
    """Put a drained host or a quarantined card back to work."""
    from orchestrator import api
    from orchestrator.render.terminal.page import Page

    cards = api.undrain(name)
    print_json({"devices": cards}) if as_json else Page().line(f"{name} takes work again.")
