"""Timing whole commands, and printing each figure as soon as it is known."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, NamedTuple

COMMAND = Path(sys.executable).with_name("targetscope")
_LAUNCHER = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
os.write(int(sys.argv[1]), f"{time.perf_counter() - started} {usage.ru_maxrss}".encode())
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str
    messages: str

    def answer(self) -> Any:
        """The JSON on the last line that the command printed."""
        return json.loads(self.output.splitlines()[-1])


def run(*line: object, **environment: str) -> Run:
    # A child's peak memory starts at its parent's, so a bare interpreter launches the command.
    with TemporaryFile("w+") as usage:
        launch = [sys.executable, "-S", "-c", _LAUNCHER, str(usage.fileno()), *map(str, line)]
        done = subprocess.run(
            launch, capture_output=True, text=True, pass_fds=[usage.fileno()], env=os.environ | environment
        )
        if done.returncode:
            raise SystemExit(f"{' '.join(map(str, line))} failed:\n{done.stderr[-3000:]}")
        usage.seek(0)
        seconds, kilobytes = map(float, usage.read().split())
    return Run(seconds, kilobytes * 1024 / 1e6, done.stdout, done.stderr)


def analyze(source: Path, *options: object, output: str = "results.jsonl") -> Run:
    return run(COMMAND, "analyze", source, "-o", source.with_name(output), "--overwrite", *options)


def seconds_of(work: Any, *arguments: Any) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def show(measure: str, figure: str) -> None:
    print(f"| {measure} | {figure} |", flush=True)
