"""Prometheus metrics. No label ever holds anything that a caller wrote."""

import time
from collections.abc import Callable

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_MEASURED_PATHS = ("/v1/analyze", "/v1/report")


class Metrics:
    def __init__(self, queued: Callable[[], float]) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter("targetscope_requests", "Answered.", ["path", "status"], registry=registry)
        self.seconds = Histogram("targetscope_request_seconds", "Time to a 200.", ["path"], registry=registry)
        self.texts = Counter("targetscope_texts", "Texts answered.", registry=registry)
        self.batches = Histogram(
            "targetscope_batch_windows",
            "Windows a batch.",
            buckets=(1, 2, 4, 8, 16, 32, 64),
            registry=registry,
        )
        Gauge("targetscope_queued_requests", "Waiting or running.", registry=registry).set_function(queued)

    def middleware(self, app: ASGIApp) -> ASGIApp:
        async def measured(scope: Scope, receive: Receive, send: Send) -> None:
            started, path = time.perf_counter(), scope.get("path")

            async def counting(message: Message) -> None:
                if message["type"] == "http.response.start":
                    self.requests.labels(path, message["status"]).inc()
                    if message["status"] == 200:
                        self.seconds.labels(path).observe(time.perf_counter() - started)
                await send(message)

            await app(scope, receive, counting if path in _MEASURED_PATHS else send)

        return measured
