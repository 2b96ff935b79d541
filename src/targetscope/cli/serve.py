"""`targetscope serve`."""

import os
from typing import Annotated

from typer import Option

from targetscope.cli import options
from targetscope.errors import require_extra


def serve(
    host: Annotated[str, Option(help="Any but loopback needs a key in TARGETSCOPE_API_KEY.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    model: options.Model = None,
    threshold: options.Threshold = None,
    kind: options.Kind = None,
    max_body_bytes: Annotated[int, Option(min=1, help="A larger body gets 413.")] = 4_000_000,
    max_texts: Annotated[int, Option(min=1, help="More texts in a request get 422.")] = 1000,
    max_queue: Annotated[int, Option(min=1, help="More requests at once get 429.")] = 256,
    max_upload_bytes: Annotated[int, Option(min=1, help="A larger file for a report gets 413.")] = 25_000_000,
    threads: options.Threads = None,
    device: options.Device = "cpu",
) -> None:
    """Run the HTTP service and its page."""
    require_extra("serve", "fastapi", "fastapi_offline", "prometheus_client", "uvicorn")
    from targetscope.runtime.analyzer import load
    from targetscope.server.limits import Limits
    from targetscope.server.run import KEY_VARIABLE, run_server

    limits = Limits(
        body_bytes=max_body_bytes, texts=max_texts, queued_requests=max_queue, upload_bytes=max_upload_bytes
    )
    analyzer = load(model, threshold=threshold, kind=kind, threads=threads, device=device)
    run_server(analyzer, host, port, os.environ.get(KEY_VARIABLE, "").strip() or None, limits)
