"""Listening on an address until told to stop."""

import logging
import socket

import uvicorn

from targetscope.errors import TargetscopeError
from targetscope.runtime.analyzer import Analyzer
from targetscope.server.access import is_loopback
from targetscope.server.app import create_app
from targetscope.server.limits import Limits

logger = logging.getLogger(__name__)
KEY_VARIABLE = "TARGETSCOPE_API_KEY"


def run_server(analyzer: Analyzer, host: str, port: int, api_key: str | None, limits: Limits) -> None:
    """On SIGTERM, uvicorn stops accepting and answers the requests in hand before it exits."""
    if not (api_key or is_loopback(host)):
        raise TargetscopeError(f"{host!r} is open to other machines; set an API key in {KEY_VARIABLE} first")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise TargetscopeError(f"cannot listen on {host} port {port}: {error.strerror}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    app = create_app(analyzer, api_key, limits)
    logger.info("Serving on http://%s:%d", f"[{host}]" if ":" in host else host, listener.getsockname()[1])
    config = uvicorn.Config(app, access_log=False, log_level="error", proxy_headers=False, ws="none")
    uvicorn.Server(config).run([listener])
