"""The routes. A function's docstring is its entry on the API's page."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from cprm.errors import Error
from cprm.formats.json_text import encode
from cprm.server import Settings, bodies, pages, sources
from cprm.server.guards import Guards, refusal
from cprm.server.refusals import RefusalError
from cprm.server.sessions import Sessions
from cprm.server.sources import Source
from cprm.server.workers import Workers

_REFUSED: dict[int | str, dict[str, Any]] = {
    "4XX": {"description": "Refused, with `error.message`, `.cause`, `.remedy` and `.line`."}
}


def create_app(settings: Settings, workers: Workers) -> ASGIApp:
    app = FastAPI(title="cprm", version=version("cprm"), docs_url=None, redoc_url=None)
    models = Sessions[Source]("model", settings.idle_seconds)
    dialogues = Sessions[bytes]("dialogue", settings.idle_seconds)
    for router in (_reading(workers), _models(workers, models), _dialogues(workers, dialogues)):
        app.include_router(router, prefix="/api", responses=_REFUSED)
    app.include_router(_pages(workers, models), include_in_schema=False)
    for kind in (Error, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _refuse)
    return Guards(app, settings.hosts, settings.seconds)


async def _refuse(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(
            RefusalError(error.detail.lower(), "See /docs.", error.status_code), dict(error.headers or {})
        )
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        place = ".".join(each for each in first["loc"][1:] if isinstance(each, str))[:200] or "the body"
        error = Error(f"cannot read {place} ({first['msg']})", "Send application/json, as /docs describes.")
    assert isinstance(error, Error)
    return refusal(error)


def _json(content: bytes, status: int = 200) -> Response:
    return Response(content, status, media_type="application/json")


def _reading(workers: Workers) -> APIRouter:
    router = APIRouter(tags=["Reading"])

    @router.post("/read")
    async def read(body: bodies.Read) -> Response:
        """What follows from a text: the reading's `to_dict()`, or with `about`, one view's."""
        return _json(await workers.run("read", body.text, body.about))

    @router.post("/ask")
    async def ask(body: bodies.Ask) -> Response:
        """Whether a statement holds by a text: the answer's `to_dict()`."""
        return _json(await workers.run("ask", body.text, body.question))

    return router


def _models(workers: Workers, models: Sessions[Source]) -> APIRouter:
    router = APIRouter(tags=["Models"])

    @router.get("/examples")
    async def examples() -> dict[str, str]:
        """The models that can be opened by name."""
        return sources.examples()

    @router.post("/models", status_code=201)
    async def open_model(body: bodies.Open) -> Response:
        """Open an example, or upload a model. Gives its `id`, which lasts while it is used."""
        if body.example is not None and body.content is None:
            source = sources.example(body.example)
        elif body.example is None and body.name is not None and body.content is not None:
            source = sources.upload(body.name, body.content)
        else:
            raise Error("no one model is given", "Give `example`, or else `name` and `content`.")
        opened = await workers.run("opened", source)
        return _json(encode({"id": models.open(source, len(source.content or b"")), **opened}), 201)

    @router.post("/models/{id}/query")
    async def query(id: str, body: bodies.Query) -> Response:
        """A posterior, smoothed beliefs, a projection, a parse, the best models or a net's marking."""
        return _json(await workers.run("query", models.use(id).state, body.model_dump(exclude_defaults=True)))

    @router.post("/models/{id}/picture", response_class=Response)
    async def picture(id: str, body: bodies.Query) -> Response:
        """The same answer as SVG."""
        svg = await workers.run("picture", models.use(id).state, body.model_dump(exclude_defaults=True))
        return Response(svg, media_type="image/svg+xml")

    @router.delete("/models/{id}", status_code=204)
    async def close_model(id: str) -> None:
        """Forget a model."""
        models.close(id)

    return router


def _dialogues(workers: Workers, dialogues: Sessions[bytes]) -> APIRouter:
    router = APIRouter(tags=["Dialogues"])

    @router.post("/dialogues", status_code=201)
    async def open_dialogue(body: bodies.Dialogue) -> dict[str, str]:
        """Begin to track a user's goal. Gives the dialogue's `id`, which lasts while it is used."""
        tracker = await workers.run("tracker", body.model_dump(by_alias=True))
        return {"id": dialogues.open(tracker, len(tracker))}

    @router.post("/dialogues/{id}/turns")
    async def observe(id: str, body: bodies.Turn) -> Response:
        """The goal after one more turn. A turn that is refused changes nothing."""
        session = dialogues.use(id)
        async with session.turn:
            session.state, goal = await workers.run(
                "observe", session.state, body.model_dump(exclude_none=True)
            )
            session.size = len(session.state)
        dialogues.make_room()
        return _json(goal)

    @router.delete("/dialogues/{id}", status_code=204)
    async def close_dialogue(id: str) -> None:
        """Forget a dialogue."""
        dialogues.close(id)

    return router


def _pages(workers: Workers, models: Sessions[Source]) -> APIRouter:
    router = APIRouter(default_response_class=HTMLResponse)

    @router.get("/")
    async def explorer() -> str:
        return pages.explorer()

    @router.get("/docs")
    async def reference(request: Request) -> str:
        return pages.reference(request.app.openapi())

    @router.get("/static/{name}")
    async def static(name: str) -> Response:
        if name not in (files := pages.static()):
            raise HTTPException(404)
        return Response(
            files[name], media_type="text/css" if Path(name).suffix == ".css" else "text/javascript"
        )

    @router.post("/page/reading")
    async def reading(body: bodies.Text) -> Response:
        return HTMLResponse(await workers.run("reading_part", body.text))

    @router.post("/page/answer")
    async def answer(body: bodies.Ask) -> Response:
        return HTMLResponse(await workers.run("answer_part", body.text, body.question))

    @router.post("/page/models/{id}")
    async def model(id: str, body: bodies.Query) -> Response:
        source = models.use(id).state
        return HTMLResponse(await workers.run("model_part", source, body.model_dump(exclude_defaults=True)))

    return router
