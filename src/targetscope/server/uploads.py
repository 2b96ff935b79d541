"""From an uploaded file to its report, by the two commands that a user would run.

They run as child processes, so a file that unpacks to gigabytes ends its own job and not the service.
"""

import asyncio
import os
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import HTTPException

from targetscope.errors import SOME_ROWS_FAILED
from targetscope.runtime.analyzer import Analyzer

_MOST_SECONDS = 1800
_MOST_MEMORY, _MOST_DISK = 4 << 30, 1 << 30
_MOST_THREADS = 8  # Their stacks count as memory.

Options = Mapping[str, object]


async def report_for(
    content: bytes, filename: str, analyzer: Analyzer, reading: Options, reporting: Options
) -> bytes:
    ending = re.search(r"(\.[a-z]{1,8})?(\.gz)?\Z", filename.lower())
    name = f"upload{ending[0] if ending else ''}"
    model = {"model": analyzer.folder, "threshold": analyzer.threshold, "kind": analyzer.kind}
    machine = {"threads": min(analyzer.threads, _MOST_THREADS), "device": analyzer.device}
    with TemporaryDirectory(prefix="targetscope-") as folder:
        Path(folder, name).write_bytes(content)
        try:
            async with asyncio.timeout(_MOST_SECONDS):
                await _run(
                    folder, "analyze", name, {**reading, **model, **machine, "output": "results.jsonl"}
                )
                await _run(folder, "report", "results.jsonl", {**reporting, "output": "report.html"})
        except TimeoutError as error:
            raise HTTPException(413, "the file takes too long; use the command line") from error
        return Path(folder, "report.html").read_bytes()


async def _run(folder: str, command: str, file: str, options: Options) -> None:
    flags = [
        f"--{name.replace('_', '-')}={value}" for name, value in options.items() if value not in (None, "")
    ]
    if any("\0" in flag for flag in flags):
        raise HTTPException(422, "an option holds a null character")
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "targetscope", command, file, *flags),
        cwd=folder,
        env={"POLARS_MAX_THREADS": "2", **os.environ},
        stdin=asyncio.subprocess.DEVNULL,
        stderr=asyncio.subprocess.PIPE,
    )
    try:
        _confine(process.pid)
        _, messages = await process.communicate()
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
    if process.returncode not in (0, SOME_ROWS_FAILED):
        causes = re.findall(r"(?m)^error: (.*)", messages.decode(errors="replace"))
        raise HTTPException(
            422, causes[-1] if causes else "the file is unreadable, or too large once unpacked"
        )


def _confine(pid: int) -> None:
    if sys.platform == "linux":
        import resource

        with suppress(ProcessLookupError, PermissionError):
            os.setpriority(os.PRIO_PROCESS, pid, 19)
            resource.prlimit(pid, resource.RLIMIT_DATA, (_MOST_MEMORY, _MOST_MEMORY))
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (_MOST_DISK, _MOST_DISK))
