"""The service and Spark. The clients run on the same cores as the service."""

import asyncio
import json
import re
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import aiohttp
from inputs import Bench
from measure import COMMAND, analyze, run, show


def server(bench: Bench) -> None:
    rate = bench.rate
    with subprocess.Popen([COMMAND, "serve", "--port", "0"], stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        try:
            address = process.stderr.readline().split()[-1]
            asyncio.run(_load(address, bench.sentences, rate))
        finally:
            process.terminate()


async def _load(address: str, sentences: Sequence[str], batch_rate: float) -> None:
    async with aiohttp.ClientSession(address, connector=aiohttp.TCPConnector(limit=0)) as session:
        answers: list[tuple[int, float]] = []

        async def ask(*texts: str) -> None:
            started = time.perf_counter()
            async with session.post("/v1/analyze", data=json.dumps({"texts": texts})) as response:
                await response.read()
            answers.append((response.status, time.perf_counter() - started))

        async def client(texts: Iterator[str]) -> None:
            for text in texts:
                await ask(text)

        async def clients(count: int, texts: Sequence[str]) -> tuple[float, float]:
            answers.clear()
            started, shared = time.perf_counter(), iter(texts)
            await asyncio.gather(*(client(shared) for _ in range(count)))
            assert all(status == 200 for status, _ in answers)
            return len(texts) / (time.perf_counter() - started), 1000 * statistics.median(
                s for _, s in answers
            )

        async def megabytes() -> float:
            async with session.get("/metrics") as response:
                return (
                    float(re.findall(r"(?m)^process_resident_memory_bytes (\S+)", await response.text())[0])
                    / 1e6
                )

        show("Service, one client", f"median {(await clients(1, sentences[:1000]))[1]:.1f} ms")
        capacity, median = await clients(32, sentences)
        show(
            "Service, 32 clients",
            f"{capacity / batch_rate:.0%} of `analyze`, median {median:.0f} ms, no errors",
        )

        # Requests of ten sentences, sent on a clock whatever the answers.
        answers.clear()
        memory, started = [], time.perf_counter()
        async with asyncio.TaskGroup() as requests:
            for sent in range(int(20 * capacity)):
                await asyncio.sleep(started + sent / capacity - time.perf_counter())
                first = 10 * sent % (len(sentences) - 10)
                requests.create_task(ask(*sentences[first : first + 10]))
                if sent % int(5 * capacity) == int(5 * capacity) - 1:
                    memory.append(f"{await megabytes():.0f}")
        statuses = ", ".join(
            f"{n:,} with {status}" for status, n in sorted(Counter(s for s, _ in answers).items())
        )
        show("Service, ten times its capacity for 20 s", f"{statuses}; every 5 s {', '.join(memory)} MB")
        show(
            "Service, 32 clients afterwards",
            f"{(await clients(32, sentences[:3000]))[0] / batch_rate:.0%} of `analyze`",
        )


def spark(bench: Bench) -> None:
    table = bench.table("rows", bench.phrases(100_000, 12))
    alone = analyze(table).seconds
    job = run(
        sys.executable,
        Path(__file__).with_name("spark_job.py"),
        table,
        bench.work / "spark",
        SPARK_LOCAL_IP="127.0.0.1",
    )
    expected = [
        json.loads(line)["targets"] for line in (bench.work / "results.jsonl").read_bytes().splitlines()
    ]
    rows = [
        json.loads(line)
        for part in bench.work.glob("spark/*.json")
        for line in part.read_bytes().splitlines()
    ]
    same = [row["targets"] for row in sorted(rows, key=lambda row: int(row["id"]))] == expected
    whole, started = alone / job.seconds, alone / job.answer()["seconds"]
    shares = f"{whole:.0%} of `analyze` with Spark's start-up, {started:.0%} without"
    show("Spark, 100,000 rows of 12 words", f"{shares}; {'the same' if same else 'DIFFERENT'} results")
