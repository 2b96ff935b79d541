"""The HTTP service's routes."""

import asyncio
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import msgspec
from fastapi import FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from targetscope.formats.native import encode_line, to_record
from targetscope.runtime.analyzer import Analyzer
from targetscope.runtime.document import MAX_CHARACTERS
from targetscope.runtime.folder import fingerprint
from targetscope.server import schema
from targetscope.server.access import check_access
from targetscope.server.limits import SMALL_BODY, Admission, Limits, body_chunks, busy
from targetscope.server.metrics import Metrics
from targetscope.server.scheduler import Scheduler
from targetscope.server.uploads import report_for
from targetscope.text.language import known_languages
from targetscope.types import Result

_PAGE = Path(__file__).parent / "assets" / "page.html"
_PAGE_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; connect-src 'self'; "
    "img-src data:; frame-ancestors 'none'"
)
_Option = Annotated[str, Query(max_length=255)]
_KEYED: dict[str, Any] = {"security": [{"key": []}, {}]}


class Service:
    """The handlers, and what they share."""

    def __init__(self, analyzer: Analyzer, api_key: str | None, limits: Limits) -> None:
        self._analyzer, self._api_key, self._limits = analyzer, api_key, limits
        self._admission = Admission(limits)
        self.measures = Metrics(lambda: self._admission.requests)
        self.scheduler = Scheduler(analyzer, self.measures.batches.observe)
        self._reporting = asyncio.Lock()
        if analyzer.model.manifest.language:
            known_languages()  # Loads the identifier now, or the first foreign text would stall every caller.
        self._fingerprint = fingerprint(analyzer.folder) if analyzer.folder else None

    async def analyze(self, request: Request) -> Response:
        """One result for each text, in order. Offsets count code points, and ends are exclusive."""
        check_access(request, self._api_key)
        async with self._admission.body(request) as body:
            if len(body) <= SMALL_BODY:
                entries = schema.prepare_request(body, self._analyzer, self._limits.texts)
                content = self._encode(await asyncio.wrap_future(self.scheduler.submit(entries)))
            else:
                content = await _while_connected(request, self._analyze_large(body))
        return Response(content, media_type="application/json")

    async def _analyze_large(self, body: bytes) -> bytes:
        entries = await asyncio.to_thread(schema.prepare_request, body, self._analyzer, self._limits.texts)
        return await asyncio.to_thread(
            self._encode, await asyncio.wrap_future(self.scheduler.submit(entries))
        )

    def _encode(self, results: list[Result]) -> bytes:
        self.measures.texts.inc(len(results))
        return b'{"results":[' + b",".join(encode_line(to_record(result))[:-1] for result in results) + b"]}"

    async def report(
        self,
        request: Request,
        filename: Annotated[str, Query(max_length=255, description="Its ending names the format.")],
        text_column: _Option = "",
        sheet: _Option = "",
        by: _Option = "",
        date: _Option = "",
        date_order: _Option = "",
    ) -> Response:
        """The body is a file of texts, and the answer its report. One file is worked on at a time."""
        check_access(request, self._api_key)
        if self._reporting.locked():
            raise busy("another report is being made")
        async with self._reporting:
            content = b"".join([chunk async for chunk in body_chunks(request, self._limits.upload_bytes)])
            reading = {"text_column": text_column, "sheet": sheet}
            reporting = {"by": by, "date": date, "date_order": date_order}
            job = report_for(content, filename, self._analyzer, reading, reporting)
            return HTMLResponse(await _while_connected(request, job))

    async def model(self, request: Request) -> dict[str, Any]:
        """The model's labels and language, and the service's limits."""
        check_access(request, self._api_key)
        manifest = self._analyzer.model.manifest
        return {
            **{
                name: getattr(manifest, name)
                for name in ("task", "labels", "kinds", "language", "recipe", "encoder")
            },
            "threshold": self._analyzer.least_confidence,
            "fingerprint": self._fingerprint,
            "limits": msgspec.to_builtins(self._limits) | {"text_characters": MAX_CHARACTERS},
        }

    async def metrics(self, request: Request) -> Response:
        """Counters and timings for Prometheus."""
        check_access(request, self._api_key)
        return Response(generate_latest(self.measures.registry), media_type=CONTENT_TYPE_LATEST)

    async def health(self) -> dict[str, str]:
        """Answers once the model is loaded. It needs no key."""
        return {"status": "ok"}

    async def page(self) -> Response:
        return HTMLResponse(_PAGE.read_bytes(), headers={"Content-Security-Policy": _PAGE_POLICY})


async def _while_connected[T](request: Request, work: Awaitable[T]) -> T:
    """Long work stops when its caller hangs up. The body has been read, so nothing else can be received."""
    task, hang_up = asyncio.ensure_future(work), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait((task, hang_up), return_when=asyncio.FIRST_COMPLETED)
        if not task.done():
            raise HTTPException(408, "the caller hung up")
        return task.result()
    finally:
        task.cancel()
        hang_up.cancel()


async def _invalid(request: Request, error: Any) -> Response:
    return JSONResponse({"detail": "; ".join(f"{e['loc'][-1]}: {e['msg']}" for e in error.errors())}, 422)


def create_app(analyzer: Analyzer, api_key: str | None, limits: Limits) -> FastAPI:
    service = Service(analyzer, api_key, limits)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        yield
        service.scheduler.close()

    app = FastAPIOffline(
        title="targetscope", version=version("targetscope"), lifespan=lifespan, redoc_url=None
    )
    app.add_middleware(service.measures.middleware)
    app.add_exception_handler(RequestValidationError, _invalid)
    app.post(
        "/v1/analyze",
        responses={200: schema.json_content(schema.AnalyzeResponse), **schema.problems()},
        openapi_extra={
            "requestBody": {"required": True, **schema.json_content(schema.AnalyzeRequest)},
            **_KEYED,
        },
    )(service.analyze)
    upload = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
    app.post(
        "/v1/report",
        response_class=HTMLResponse,
        responses=schema.problems(),
        openapi_extra={"requestBody": {"required": True, "content": upload}, **_KEYED},
    )(service.report)
    app.get("/v1/model", responses=schema.problems(401, 403), openapi_extra=_KEYED)(service.model)
    app.get("/metrics", response_class=Response, responses=schema.problems(401, 403), openapi_extra=_KEYED)(
        service.metrics
    )
    app.get("/health")(service.health)
    app.get("/", include_in_schema=False)(service.page)
    components = app.openapi().setdefault("components", {})
    components["schemas"] = components.get("schemas", {}) | schema.COMPONENTS
    components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    return app
