"""The head's door, for clients and joining hosts. Everything behind it needs the token."""

import hmac
import logging
import socket
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import PlainTextResponse, StreamingResponse

from agents.builds.kept import Kept, scratch_folder
from agents.service.head import VERSION_HEADER, paddock_version
from agents.service.inputs import MOST_BYTES
from agents.system.certificates import head_context
from agents.system.errors import InputError, PaddockError
from agents.system.progress import Progress
from agents.system.short_hash import short_hash
from orchestrator.api.calls import answer_for_client
from orchestrator.cluster.door import Door
from orchestrator.cluster.handshake import (
    Hello,
    Welcome,
    software,
    software_mismatch,
    version_mismatch,
)
from orchestrator.scheduler.fleet import answers_lately
from orchestrator.store import hosts
from orchestrator.store.database import Store
from orchestrator.store.troubles import Unavailable

_log = logging.getLogger("paddock")
# An upgrade on disk does not reach a head that is running.
_AS_STARTED = software()


def gateway(store: Store, token: str, welcome: Callable[[], Welcome]) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.tls = head_context(token)

    @app.middleware("http")
    async def guard(request: Request, onward: Callable[[Request], Awaitable[Response]]) -> Response:
        offered = request.headers.get("Authorization", "").encode(errors="replace")
        if not hmac.compare_digest(offered, f"Bearer {token}".encode()):
            return PlainTextResponse("This needs the cluster's token.", 401, {VERSION_HEADER: "?"})
        theirs = request.headers.get(VERSION_HEADER, "none")
        if mismatch := version_mismatch("Paddock", paddock_version(), theirs, "this machine"):
            response: Response = PlainTextResponse(mismatch, 400)
        else:
            try:
                response = await onward(request)
            except Exception as error:  # noqa: BLE001 - the server's edge; it is logged
                response = _explained(error)
        response.headers[VERSION_HEADER] = paddock_version()
        return response

    @app.post("/ask/{name}")
    async def ask(name: str, request: Request) -> Response:
        sent = await request.body()
        return Response(await run_in_threadpool(answer_for_client, store, name, sent))

    @app.post("/hello")
    async def hello(request: Request) -> Welcome:
        await run_in_threadpool(admit, store, Hello.model_validate_json(await request.body()))
        return welcome()

    @app.post("/goodbye")
    async def goodbye(request: Request) -> None:
        await run_in_threadpool(_let_go, store, Hello.model_validate_json(await request.body()))

    @app.post("/session")
    async def session() -> Welcome:
        return welcome()

    _serve_inputs(app)
    return app


def _serve_inputs(app: FastAPI) -> None:
    @app.post("/inputs/{kind}/{key}/is-here")
    def is_here(kind: str, key: str) -> bool:
        return Kept(kind, key).is_here

    @app.get("/inputs/{kind}/{key}")
    def download(kind: str, key: str) -> Response:
        if not Kept(kind, key).is_here:
            raise PaddockError(
                f"The head no longer has the source {short_hash(key)}. Submit it again."
            )
        return StreamingResponse(Kept(kind, key).chunks())

    @app.put("/inputs/{kind}/{key}")
    async def upload(kind: str, key: str, request: Request) -> None:
        wanted = Kept(kind, key)
        with scratch_folder() as scratch:
            received = scratch / "received"
            with received.open("wb") as file:
                async for chunk in request.stream():
                    if file.tell() + len(chunk) > MOST_BYTES:
                        raise InputError(f"A source may hold up to {MOST_BYTES >> 30} GiB.")
                    file.write(chunk)
            await run_in_threadpool(wanted.keep, received, Progress())


def _explained(error: Exception) -> Response:
    if isinstance(error, InputError):
        return PlainTextResponse(str(error), 400)
    if isinstance(error, PaddockError):
        return PlainTextResponse(str(error), 503 if isinstance(error, Unavailable) else 500)
    if isinstance(error, OSError):
        return PlainTextResponse(f"On the head: {error}. Check its disk.", 503)
    _log.exception("A request failed.")
    words = f"A fault in Paddock's head: {error!r}. Please report it, with the head's log."
    return PlainTextResponse(words, 500)


@contextmanager
def serving(app: FastAPI, listener: socket.socket) -> Iterator[None]:
    config = uvicorn.Config(
        app,
        loop="asyncio",
        ws="none",
        log_level="error",
        lifespan="off",
        timeout_keep_alive=30,
        timeout_graceful_shutdown=2,
    )
    server = Door(config, listener, app.state.tls)
    thread = server.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join(5)


def admit(store: Store, hello: Hello) -> None:
    with store.write() as tx:
        row = hosts.get_or_add(tx, hello.host)
        if row.machine_id not in (None, hello.machine_id) and answers_lately(row):
            raise InputError(
                f'Another machine is in the cluster as "{hello.host}". Give this one a `name` of '
                "its own in host.yaml."
            )
        row.machine_id = hello.machine_id
        # Kept, so that `status` can say why the host stays away.
        row.problem = problem = software_mismatch(_AS_STARTED, hello)
    if problem:
        raise InputError(problem)


def _let_go(store: Store, hello: Hello) -> None:
    with store.write() as tx:
        hosts.note_leaving(tx, hello.host, hello.machine_id)
