"""python pipeline.py MODEL TEXTS. An encoder without a head gets a random one, which costs the same."""

import json
import sys
import time
from pathlib import Path

from transformers import pipeline

tagger = pipeline("token-classification", model=sys.argv[1], aggregation_strategy="simple", device="cpu")
texts = Path(sys.argv[2]).read_text(encoding="utf-8").splitlines()
tagger("A text to warm up on.")
started = time.perf_counter()
tagger(texts, batch_size=8)
print(json.dumps({"seconds": time.perf_counter() - started}))
