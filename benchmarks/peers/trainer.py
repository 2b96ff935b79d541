"""python trainer.py ENCODER LABELLED OUT: an epoch of a BIO tagger under `Trainer`, with its defaults.

Like `targetscope train`, it holds out a tenth, scores that after each epoch, and uses bf16 where it can.
"""

import json
import sys
from pathlib import Path

import torch
import transformers

encoder, labelled, output = sys.argv[1:]
TAGS = ["O", *(f"{prefix}-{label}" for prefix in "BI" for label in ("positive", "neutral", "negative"))]
tokenizer = transformers.AutoTokenizer.from_pretrained(encoder)


def features(line: bytes) -> dict[str, list[int]]:
    record = json.loads(line)
    encoded = dict(tokenizer(record["text"], return_offsets_mapping=True))
    tags = [
        next(
            (
                f"{'BI'[start > t['start']]}-{t['polarity']}"
                for t in record["targets"]
                if t["start"] <= start < t["end"]
            ),
            "O",
        )
        for start, _ in encoded.pop("offset_mapping")
    ]
    return encoded | {"labels": list(map(TAGS.index, tags))}


rows = list(map(features, Path(labelled).read_bytes().splitlines()))
trainer = transformers.Trainer(
    transformers.AutoModelForTokenClassification.from_pretrained(encoder, num_labels=len(TAGS)),
    transformers.TrainingArguments(
        output,
        num_train_epochs=1,
        eval_strategy="epoch",
        save_strategy="no",
        use_cpu=True,
        bf16=torch.cpu._is_avx512_bf16_supported(),
    ),
    transformers.DataCollatorForTokenClassification(tokenizer),
    train_dataset=rows[len(rows) // 10 :],
    eval_dataset=rows[: len(rows) // 10],
)
seconds = trainer.train().metrics["train_runtime"]
print("\n" + json.dumps({"seconds": seconds}))
