import os
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest


@pytest.fixture(scope="session")
def serving():
    """Starts the real service on a free loopback port. Yields a client, whose `process` is the service."""

    @contextmanager
    def start(*options, key=""):
        line = [sys.executable, "-m", "targetscope", "serve", "--port", "0", *map(str, options)]
        environment = os.environ | {"TARGETSCOPE_API_KEY": key}
        with subprocess.Popen(
            line, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ) as process:
            try:
                address = process.stdout.readline().split()[-1]
                with httpx.Client(base_url=address, timeout=120, trust_env=False) as client:
                    client.get("/health").raise_for_status()
                    client.process = process
                    yield client
            finally:
                process.terminate()
            # Whatever was sent, the service logs nothing: no text and no traceback.
            assert process.stdout.read() == ""

    return start


@pytest.fixture(scope="session")
def service(serving):
    with serving() as client:
        yield client
