"""Time `ei` through the command line on the English tweets."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from targetscope.formats.corpora import read_texts
from targetscope.formats.writers import texts_writer


def measured(*line: object) -> tuple[list[tuple[float, str]], float, int]:
    """A command's messages with their times, its seconds and peak megabytes."""
    began = time.perf_counter()
    command = [sys.executable, "-m", "targetscope", *map(str, line)]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    messages = [(time.perf_counter(), message) for message in process.stderr]
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("".join(message for _, message in messages))
    return messages, time.perf_counter() - began, usage.ru_maxrss // 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder of docs/data.md")
    parser.add_argument("vectors", type=Path, help="English word vectors")
    arguments = parser.parse_args()
    folds = sorted(arguments.data.glob("tweets/en/fold-*.coll"))
    with tempfile.TemporaryDirectory() as folder:
        model, texts, results = (Path(folder, name) for name in ("model", "texts.jsonl", "results.jsonl"))
        line = ["train", *folds[1:], "--recipe", "ei", "--vectors", arguments.vectors, "-o", model]
        messages, seconds, peak = measured(*line)
        began, passages = next((at, int(text.split()[2])) for at, text in messages if "Training on" in text)
        ends = [at for at, text in messages if text.startswith("Epoch")]
        seen = passages * len(ends)
        print(f"train, the epochs with their dev scores: {seen / (ends[-1] - began):.0f} sentences a second")
        print(f"train, the whole command: {seen / seconds:.0f} a second over {seconds:.0f} s, {peak} MB")
        texts_writer(texts)(tweets := read_texts(folds))
        _, seconds, peak = measured("analyze", texts, "--model", model, "-o", results)
        print(f"analyze: {len(tweets) / seconds:.0f} sentences a second over {seconds:.1f} s, {peak} MB")


if __name__ == "__main__":
    main()
