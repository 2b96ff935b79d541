"""What the service takes on at once, and the quick refusal of the rest."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

SMALL_BODY = 16_384
_BODY_SECONDS = 60
_LARGE_BODIES = 2


@dataclass(frozen=True, kw_only=True)
class Limits:
    body_bytes: int
    texts: int
    queued_requests: int
    upload_bytes: int


def busy(what: str) -> HTTPException:
    return HTTPException(429, f"{what}; try again shortly", {"Retry-After": "1"})


def _too_large(limit: int) -> HTTPException:
    return HTTPException(413, f"the body is over the limit of {limit:,} bytes")


async def body_chunks(request: Request, limit: int) -> AsyncIterator[bytes]:
    if int(request.headers.get("content-length", 0)) > limit:
        raise _too_large(limit)
    size = 0
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            async for chunk in request.stream():
                size += len(chunk)
                if size > limit:
                    raise _too_large(limit)
                yield chunk
    except (TimeoutError, ClientDisconnect) as error:
        raise HTTPException(408, f"the body did not arrive within {_BODY_SECONDS} seconds") from error


class Admission:
    """Counts the requests in hand and the bytes of the large ones, which cannot crowd out small ones."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self.requests = 0
        self._large_bytes = 0

    @asynccontextmanager
    async def body(self, request: Request) -> AsyncIterator[bytes]:
        if self.requests >= self._limits.queued_requests:
            raise busy("the queue is full")
        self.requests += 1
        chunks, size, held = [], 0, 0
        try:
            async for chunk in body_chunks(request, self._limits.body_bytes):
                chunks.append(chunk)
                size += len(chunk)
                if size > SMALL_BODY:
                    self._large_bytes += size - held
                    held = size
                    if self._large_bytes > _LARGE_BODIES * self._limits.body_bytes:
                        raise busy("too many large requests are waiting")
            yield b"".join(chunks)
        finally:
            self.requests -= 1
            self._large_bytes -= held
