"""The command line and Python, on each shape and format of input."""

import gzip
import json
import shutil
import statistics
import sys
import time
from dataclasses import replace
from pathlib import Path

import polars
from inputs import Bench, count_words
from limit import int8_operations, int8_rate
from measure import COMMAND, analyze, run, seconds_of, show

import targetscope
from targetscope.runtime.model import Scores
from targetscope.text.pieces import Inputs

EXAMPLE = "The pasta was great but the waiter was rude."


def core(bench: Bench) -> None:
    analyzer, sentences = targetscope.load(), bench.sentences
    words = count_words(sentences) / bench.reference.seconds
    show(
        f"`analyze`, {len(sentences):,} sentences", f"{bench.rate:,.0f} a second, {words:,.0f} words a second"
    )
    show("Its peak memory", f"{bench.reference.megabytes:.0f} MB")
    large = sentences + bench.reviews[:8000]
    limit, seconds = int8_rate(analyzer.threads), analyze(bench.lines("large", large)).seconds
    share = int8_operations(analyzer, large) / seconds / limit
    show(f"Share of the int8 rate ({limit / 1e9:.0f} GOP/s), {len(large):,} texts", f"{share:.0%}")

    inside: list[float] = []

    def timed(inputs: Inputs) -> Scores:
        started = time.thread_time()
        scores = analyzer.model.score(inputs)
        inside.append(time.thread_time() - started)
        return scores

    watched = targetscope.Analyzer(replace(analyzer.model, score=timed))
    started = time.process_time()
    seconds = seconds_of(list, watched.analyze_many(sentences))
    outside = 1 - sum(inside) / (time.process_time() - started)
    show(
        "`analyze_many`",
        f"{len(sentences) / seconds:,.0f} a second, {outside:.0%} of CPU time outside the encoder",
    )


def latency(bench: Bench) -> None:
    analyzer = targetscope.load()
    times = sorted(seconds_of(analyzer.analyze, text) * 1000 for text in bench.sentences[:1000])
    show("One sentence in Python, warm", f"median {times[500]:.2f} ms, 95th percentile {times[950]:.2f} ms")
    for name, arguments in (
        ("Cold start to the first answer", ["analyze", "--text", EXAMPLE]),
        ("`--help`", ["--help"]),
    ):
        show(name, f"{statistics.median(run(COMMAND, *arguments).seconds for _ in range(7)):.2f} s")


def shapes(bench: Bench) -> None:
    reference = count_words(bench.sentences) / bench.reference.seconds
    frame = polars.read_csv(table := bench.table("table", bench.sentences))
    writers = {
        "xlsx": frame.write_excel,
        "parquet": frame.write_parquet,
        "json": frame.write_json,
        "jsonl": frame.write_ndjson,
    }
    for ending, write in writers.items():
        write(table.with_suffix(f".{ending}"))
    table.with_suffix(".csv.gz").write_bytes(gzip.compress(table.read_bytes()))
    document = [" ".join(bench.reviews)[:1_000_000]]
    tweets, reviews = bench.tweets[:7000], bench.reviews[:2500]
    names = [
        f"--target={name}"
        for name in ("United", "USAirways", "AmericanAir", "SouthwestAir", "JetBlue", "flight")
    ]
    jobs = {
        "Tweets": (tweets, bench.lines("tweets", tweets), [], "jsonl"),
        "Tweets with six named targets": (tweets, bench.lines("tweets", tweets), names, "jsonl"),
        "Whole reviews": (reviews, bench.lines("reviews", reviews), [], "jsonl"),
        "One document of 1,000,000 characters": (document, bench.lines("document", document), [], "jsonl"),
    }
    for source, output in {
        "csv.gz": "csv",
        "xlsx": "xlsx",
        "parquet": "parquet",
        "json": "jsonl",
        "jsonl": "jsonl",
    }.items():
        jobs[f"Sentences, {source} to {output}"] = (
            bench.sentences,
            table.with_suffix(f".{source}"),
            [],
            output,
        )
    for name, (texts, path, options, output) in jobs.items():
        done = analyze(path, *options, output=f"results.{output}")
        ratio = count_words(texts) / done.seconds / reference
        show(name, f"{ratio:.2f} times the sentences' words a second, {done.megabytes:.0f} MB")


def scale(bench: Bench) -> None:
    """Rows of three words, so that a million take minutes and the cost of each row shows most."""
    for count in (10_000, 100_000, 1_000_000):
        done = analyze(bench.table("rows", bench.phrases(count, 3)))
        show(f"CSV of {count:,} short rows", f"{count / done.seconds:,.0f} a second, {done.megabytes:.0f} MB")


def report(bench: Bench) -> None:
    """The results of 10,000 tweets under 100,000 rows: counting and drawing cost the same either way."""
    from playwright.sync_api import sync_playwright

    analyze(bench.table("tweets", bench.tweets[:10_000]))
    records = list(map(json.loads, (bench.work / "results.jsonl").read_bytes().splitlines()))
    results, page = bench.work / "many.jsonl", bench.work / "report.html"
    with results.open("w") as file:
        for row in range(100_000):
            record = records[row % len(records)]
            print(json.dumps(record | {"row": row + 1, "text": f"{record['text']} {row}"}), file=file)
    built = run(COMMAND, "report", results, "-o", page, "--by", "shop", "--date", "day", "--overwrite")
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        opened = seconds_of(lambda: (tab.goto(page.as_uri()), tab.wait_for_selector("#texts li")))
    show(
        "Report on 100,000 texts",
        f"built in {built.seconds:.1f} s, {page.stat().st_size / 1e6:.0f} MB, open in {opened:.1f} s",
    )


def install(bench: Bench) -> None:
    run(sys.executable, "-m", "venv", folder := bench.work / "base")
    run(folder / "bin/pip", "install", Path(__file__).parent.parent)
    size = sum(path.lstat().st_size for path in folder.rglob("*"))
    show("Base install with the model", f"{size / 1e6:.0f} MB")
