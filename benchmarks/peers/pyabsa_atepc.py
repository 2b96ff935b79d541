"""python pyabsa_atepc.py TEXTS, with google-bert/bert-base-uncased already in the Hub's cache.

PyABSA makes a second pass for each aspect that it finds. An untrained model is made to find one a
sentence, which is SemEval-2014's average, so it costs what a trained one does.
"""

import json
import os
import sys
import time
from pathlib import Path
from tempfile import mkdtemp

os.environ["HF_HUB_OFFLINE"] = "1"
texts = Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()
os.chdir(mkdtemp(dir=Path(sys.argv[1]).parent))

from pyabsa import AspectTermExtraction as atepc  # noqa: E402
from transformers import AutoModel, AutoTokenizer  # noqa: E402

ENCODER, TAGS = "google-bert/bert-base-uncased", ["O", "B-ASP", "I-ASP", "[CLS]", "[SEP]"]
tokenizer = AutoTokenizer.from_pretrained(ENCODER)
config = atepc.ATEPCConfigManager.get_atepc_config_english()
settings = {
    "model": atepc.ATEPCModelList.FAST_LCF_ATEPC,
    "pretrained_bert": ENCODER,
    "task_name": "ATEPC",
    "device": "cpu",
    "hidden_dim": 768,
    "output_dim": 3,
    "label_list": TAGS,
    "num_labels": len(TAGS) + 1,
    "sep_indices": tokenizer.sep_token_id,
    "index_to_label": dict(enumerate(["Negative", "Neutral", "Positive"])),
    "label_to_index": {},
    "model_name": "fast_lcf_atepc",
    "spacy_model": "en_core_web_sm",
}
for name, value in settings.items():
    setattr(config, name, value)
model = config.model(AutoModel.from_pretrained(ENCODER), config)


def tag_the_first_word(layer: object, inputs: object, logits) -> None:
    logits[:, :, 1 + TAGS.index("O")] = 100
    logits[:, 1, 1 + TAGS.index("B-ASP")] = 200


model.classifier.register_forward_hook(tag_the_first_word)
extractor = atepc.AspectExtractor((model, config, tokenizer), auto_device=False)
extractor.predict(["A text to warm up on."], save_result=False, print_result=False)
started = time.perf_counter()
results = extractor.predict(texts, save_result=False, print_result=False)
assert all(len(result["aspect"]) == 1 for result in results)
print("\n" + json.dumps({"seconds": time.perf_counter() - started}))
