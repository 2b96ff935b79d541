"""python setfit_absa.py LABELLED TEXTS. One step of training is enough for a model that can be timed."""

import json
import sys
import time
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from datasets import Dataset
from setfit import AbsaModel, AbsaTrainer, TrainingArguments

records = [json.loads(line) for line in Path(sys.argv[1]).read_bytes().splitlines()[:150]]
texts = Path(sys.argv[2]).read_text(encoding="utf-8").splitlines()
rows = [
    {
        "text": record["text"],
        "span": record["text"][t["start"] : t["end"]],
        "label": t["polarity"],
        "ordinal": 0,
    }
    for record in records
    for t in record["targets"]
]
model = AbsaModel.from_pretrained("sentence-transformers/all-MiniLM-L6-v2", spacy_model="en_core_web_sm")
with TemporaryDirectory() as scratch, chdir(scratch):
    arguments = TrainingArguments(max_steps=1, save_strategy="no", report_to="none")
    AbsaTrainer(model, arguments, train_dataset=Dataset.from_list(rows)).train()
model.predict(["A text to warm up on."])
started = time.perf_counter()
model.predict(texts)
print(json.dumps({"seconds": time.perf_counter() - started}))
