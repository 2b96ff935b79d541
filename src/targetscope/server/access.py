"""Who may call: the holder of the API key or, where there is none, programs on this machine."""

import hmac
from ipaddress import ip_address
from urllib.parse import urlsplit

from fastapi import HTTPException, Request


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def check_access(request: Request, api_key: str | None) -> None:
    headers = request.headers
    if api_key:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        offered = token.strip() if scheme.lower() == "bearer" else headers.get("x-api-key", "")
        if not hmac.compare_digest(offered.encode("latin-1"), api_key.encode()):
            raise HTTPException(
                401, "send the API key: Authorization: Bearer KEY", {"WWW-Authenticate": "Bearer"}
            )
        return
    # A web page from elsewhere can reach loopback through the user's browser.
    host = headers.get("host", "localhost")
    try:
        local = is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        local = False
    if not local or headers.get("origin", f"//{host}").partition("//")[2] != host:
        raise HTTPException(403, "without an API key, only requests to and from localhost are answered")
