"""The bodies of requests and responses, and their place in the OpenAPI document."""

import json
from typing import Annotated, Any

import msgspec
from fastapi import HTTPException
from msgspec import Meta

from targetscope.errors import TargetscopeError
from targetscope.formats.native import Record
from targetscope.runtime.analyzer import Analyzer, Entry
from targetscope.text.names import MentionFinder
from targetscope.types import Query, Result, Span

_MOST_TARGETS = 1000
_Names = Annotated[list[str], Meta(max_length=_MOST_TARGETS)]
_Aliases = Annotated[dict[str, _Names], Meta(max_length=_MOST_TARGETS)]


class TextWithTargets(msgspec.Struct, forbid_unknown_fields=True):
    """A text with its own targets: names, or spans in code points."""

    text: str
    targets: Annotated[list[str | Span | tuple[int, int]], Meta(max_length=_MOST_TARGETS)] | None = None


class AnalyzeRequest(msgspec.Struct, forbid_unknown_fields=True):
    texts: Annotated[
        list[Any],
        Meta(
            description="Each a string or a TextWithTargets. Anything else gets its own `error`.",
            examples=[["The pasta was great but the waiter was rude."]],
        ),
    ]
    targets: Annotated[
        _Names | _Aliases | None,
        Meta(description="Names, or names with aliases. The results then hold these alone.", examples=[None]),
    ] = None


class AnalyzeResponse(msgspec.Struct):
    results: list[Record]


class Problem(msgspec.Struct):
    detail: str


def prepare_request(body: bytes, analyzer: Analyzer, most_texts: int) -> list[Entry]:
    try:
        # Unlike msgspec, json accepts half an emoji, which should not fail a whole request.
        request = msgspec.convert(json.loads(body), AnalyzeRequest)
        finder = None if request.targets is None else MentionFinder(request.targets)
    except (msgspec.ValidationError, TargetscopeError) as error:
        raise HTTPException(422, str(error).encode(errors="replace").decode()) from error
    except (ValueError, RecursionError) as error:
        raise HTTPException(422, 'the body is not JSON such as {"texts": ["..."]}') from error
    if len(request.texts) > most_texts:
        raise HTTPException(
            422, f"{len(request.texts):,} texts are over the limit of {most_texts:,} a request"
        )
    return [_prepare(item, analyzer, finder) for item in request.texts]


def _prepare(item: Any, analyzer: Analyzer, finder: MentionFinder | None) -> Entry:
    if isinstance(item, dict):
        try:
            given = msgspec.convert(item, TextWithTargets)
        except (msgspec.ValidationError, UnicodeError) as error:
            return Result("", error=str(error))
        item = Query(given.text, given.targets)
    return analyzer.prepare(item, finder)


_TYPES = AnalyzeRequest, AnalyzeResponse, Problem, TextWithTargets
_REFERENCES, COMPONENTS = msgspec.json.schema_components(_TYPES, ref_template="#/components/schemas/{name}")
_MEANINGS = {
    401: "The API key is missing or wrong",
    403: "There is no API key, and the request is not local",
    408: "The body came too slowly",
    413: "The body is too large",
    422: "The request is malformed or over a limit",
    429: "The service is busy",
}


def json_content(kind: type) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": _REFERENCES[_TYPES.index(kind)]}}}


def problems(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {
        status: {"description": _MEANINGS[status], **json_content(Problem)}
        for status in statuses or _MEANINGS
    }
