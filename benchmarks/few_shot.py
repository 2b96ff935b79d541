"""Train from the bundled model on 128 restaurant sentences, and score it: python few_shot.py DATA."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from targetscope.formats.corpora import read_examples
from targetscope.formats.native import to_record
from targetscope.formats.writers import write_records

data, command = Path(sys.argv[1], "semeval14"), [sys.executable, "-m", "targetscope"]
examples = [example for example in read_examples([data / "restaurants-train.xml"]) if example.targets][:128]
with tempfile.TemporaryDirectory() as folder:
    few, model = Path(folder, "few.jsonl"), Path(folder, "model")
    write_records(lambda: map(to_record, examples), few, "jsonl")
    began = time.perf_counter()
    subprocess.run([*command, "train", few, "--from", "default", "-o", model], check=True)
    seconds = time.perf_counter() - began
    scores = subprocess.check_output(
        [*command, "evaluate", data / "restaurants-test.xml", "--model", model, "--json"]
    )
print(f"F1 {json.loads(scores)['sentiment']['f1']} after {seconds:.0f} s")
