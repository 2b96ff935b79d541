"""Train from the bundled model on 128 restaurant sentences, and score it: python few_shot.py DATA."""

import json
import sys
import tempfile
from pathlib import Path

from measure import COMMAND, run

from targetscope.formats.corpora import read_examples
from targetscope.formats.native import to_record
from targetscope.formats.writers import write_records

data = Path(sys.argv[1], "semeval14")
examples = [example for example in read_examples([data / "restaurants-train.xml"]) if example.targets][:128]
with tempfile.TemporaryDirectory() as folder:
    few, model = Path(folder, "few.jsonl"), Path(folder, "model")
    write_records(lambda: map(to_record, examples), few, "jsonl")
    training = run(COMMAND, "train", few, "--from", "default", "-o", model)
    scores = run(COMMAND, "evaluate", data / "restaurants-test.xml", "--model", model, "--json").output
print(f"F1 {json.loads(scores)['sentiment']['f1']} after {training.seconds:.0f} s")
