"""The served site: its routes, its headers, and its answers when something is wrong."""

from collections.abc import Awaitable, Callable
from http import HTTPStatus
from ipaddress import ip_address

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, PlainTextResponse
from starlette.exceptions import HTTPException

from agents.system.errors import InputError, PaddockError
from orchestrator import api
from orchestrator.results.redaction import redacted
from orchestrator.store.database import NoStore
from orchestrator.web import json_routes
from orchestrator.web.pages import (
    CONTENT_POLICY,
    EVERY_EXPERIMENT,
    RECENT_EXPERIMENTS,
    RUNNERS_UP,
    Pages,
    assets,
    stamp_of,
)

_HEADERS = {
    "Content-Security-Policy": f"{CONTENT_POLICY}; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-cache",
}
_MEDIA_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_UNCHANGED = HTTPStatus.NO_CONTENT


def site(title: str, host_names: frozenset[str] | None) -> FastAPI:
    """`host_names` are what requests may call it, besides loopback's. None allows any."""
    pages = Pages(title, served=True)
    app = FastAPI(
        # Without a schema there are no /docs pages, which load their scripts from a CDN.
        openapi_url=None,
        # An environment variable could otherwise send every request to an OpenTelemetry server.
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
        redirect_slashes=False,
    )
    app.include_router(_page_routes(pages))
    app.include_router(json_routes.router)

    @app.middleware("http")
    async def guard(request: Request, call: Callable[[Request], Awaitable[Response]]) -> Response:
        if host_names is None or _is_called_rightly(request, host_names):
            response = await call(request)
        else:
            # Another site could point its own name at loopback, and read this one.
            advice = "Open it as localhost, or give this name to `paddock serve --allow-host`."
            response = PlainTextResponse(f"This site does not go by that name. {advice}", 400)
        response.headers.update(_HEADERS)
        return response

    def explain(request: Request, error: Exception) -> Response:
        status, message = _problem(error)
        path = request.scope["path"]
        if path.startswith("/api/"):
            return JSONResponse({"error": message}, status)
        heading = HTTPStatus(status).phrase.capitalize()
        return HTMLResponse(pages.problem(heading, message, path.count("/") - 1), status)

    for kind in (HTTPException, RequestValidationError, PaddockError):
        app.add_exception_handler(kind, explain)
    return app


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _is_called_rightly(request: Request, host_names: frozenset[str]) -> bool:
    host = request.headers.get("host", "").lower()
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    return is_loopback(name) or name in host_names


def _problem(error: Exception) -> tuple[int, str]:
    match error:
        case HTTPException(status_code=404):
            return 404, "There is nothing at this address."
        case HTTPException(status_code=405):
            return 405, "This site is read-only."
        case HTTPException():
            return error.status_code, error.detail
        case RequestValidationError():
            first = error.errors()[0]
            return 400, f"{first['loc'][-1]}: {first['msg']}."
        case NoStore():
            return 503, redacted(str(error))
    return 404 if isinstance(error, InputError) else 503, redacted(str(error))


def _page_routes(pages: Pages) -> APIRouter:
    """A live page passes the stamp that it was made with as `seen`."""
    router = APIRouter()
    files = assets()

    def page(path: str) -> Callable[[json_routes.Route], json_routes.Route]:
        return router.api_route(path, methods=json_routes.READING)

    @page("/")
    @page("/index.html")
    def records() -> Response:
        held = api.in_public(api.leaderboard(None, RUNNERS_UP))
        vacant, commands = api.in_public((api.vacant_lanes(), api.record_commands()))
        return HTMLResponse(pages.leaderboard(held, vacant, commands))

    @page("/lanes/{lane}.html")
    def lane(lane: str) -> Response:
        history = api.in_public(api.lane_history(lane))
        return HTMLResponse(pages.lane(history, api.in_public(api.record_commands(history.lane))))

    @page("/experiments.html")
    def experiments(seen: str = "") -> Response:
        status = api.in_public(api.overview(EVERY_EXPERIMENT))
        if stamp_of(status) == seen:
            return Response(status_code=_UNCHANGED)
        return HTMLResponse(pages.experiments(status))

    @page("/experiments/{wanted}.html")
    def experiment(wanted: str, seen: str = "") -> Response:
        now, state = api.in_public(api.pulse(wanted))
        if (stamp := stamp_of(state)) == seen:
            return Response(status_code=_UNCHANGED)
        return HTMLResponse(pages.experiment(api.in_public(api.report_data(now.id)), now, stamp))

    @page("/attempts/{wanted}.html")
    def attempt(wanted: str) -> Response:
        return HTMLResponse(pages.attempt(api.in_public(api.get_attempt(wanted))))

    @page("/cards.html")
    def cards(seen: str = "") -> Response:
        status = api.in_public(api.overview(RECENT_EXPERIMENTS))
        if stamp_of(status) == seen:
            return Response(status_code=_UNCHANGED)
        return HTMLResponse(pages.cards(status))

    @page("/watches.html")
    def watches(seen: str = "") -> Response:
        watched = api.in_public(api.list_watches())
        if stamp_of(watched) == seen:
            return Response(status_code=_UNCHANGED)
        return HTMLResponse(pages.watches(watched))

    @page("/imported.html")
    def imported() -> Response:
        return HTMLResponse(pages.imported(api.in_public(api.public_imports())))

    @page("/assets/{name}")
    def asset(name: str) -> Response:
        if name not in files:
            raise HTTPException(404)
        return Response(files[name], media_type=_MEDIA_TYPES[name.rpartition(".")[2]])

    return router
