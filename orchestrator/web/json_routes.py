"""The JSON routes. Each also answers with .json at its end, as the static site names them."""

from collections.abc import Callable
from typing import Annotated, TypeVar

from fastapi import APIRouter, HTTPException, Query, Request, Response
from pydantic_core import to_json

from agents.system.errors import InputError
from orchestrator import api
from orchestrator.results.filters import LeaderboardFilter
from orchestrator.web.pages import EVERY_EXPERIMENT, RECENT_EXPERIMENTS

Route = TypeVar("Route", bound=Callable[..., Response])
READING = ["GET", "HEAD"]

router = APIRouter(prefix="/api")


def as_json(value: object) -> str:
    return to_json(value, inf_nan_mode="null").decode()


def _route(path: str) -> Callable[[Route], Route]:
    def register(function: Route) -> Route:
        for ending in (".json", ""):
            router.add_api_route(path + ending, function, methods=READING)
        return function

    return register


def _answer(value: object) -> Response:
    return Response(as_json(value), media_type="application/json")


@_route("/leaderboard")
def records(request: Request, runners_up: Annotated[int, Query(ge=0)] = 0) -> Response:
    try:
        wanted = LeaderboardFilter.of_address(request.query_params.multi_items())
    except InputError as error:
        raise HTTPException(400, str(error)) from None
    return _answer(api.in_public(api.leaderboard(wanted, runners_up)))


@_route("/lanes/{lane}")
def lane(lane: str) -> Response:
    return _answer(api.in_public(api.lane_history(lane)))


@_route("/experiments")
def experiments() -> Response:
    return _answer(api.in_public(api.overview(EVERY_EXPERIMENT)).experiments)


@_route("/experiments/{wanted}")
def experiment(wanted: str) -> Response:
    return _answer(api.in_public(api.report_data(wanted)).report)


@_route("/attempts/{wanted}")
def attempt(wanted: str) -> Response:
    return _answer(api.in_public(api.get_attempt(wanted)))


@_route("/status")
def status() -> Response:
    return _answer(api.in_public(api.overview(RECENT_EXPERIMENTS)))


@_route("/watches")
def watches() -> Response:
    return _answer(api.in_public(api.list_watches()))


@_route("/imported")
def imported() -> Response:
    return _answer(api.in_public(api.public_imports()))
