"""The product beside its peers. A peer's rate leaves out its start-up; ours is the whole command."""

import json
import sys
from pathlib import Path

from inputs import Bench
from measure import COMMAND, run, show

import targetscope
from targetscope.formats.corpora import read_examples
from targetscope.training.recipes import DEFAULT_ENCODER

_SCRIPTS = Path(__file__).parent / "peers"


def analysis(bench: Bench) -> None:
    labelled = bench.work / "labelled.jsonl"
    run(COMMAND, "convert", bench.data / "semeval14/restaurants-train.xml", labelled, "--overwrite")
    pipeline = sys.executable, _SCRIPTS / "pipeline.py"
    peers = {
        "`transformers` pipeline, `dslim/bert-base-NER`": (400, [*pipeline, "dslim/bert-base-NER"]),
        "`transformers` pipeline, our encoder": (
            1500,
            [*pipeline, targetscope.load().model.manifest.encoder],
        ),
    }
    if bench.peers:
        peers["SetFit ABSA, MiniLM-L6"] = (
            400,
            [bench.peers / "setfit/bin/python", _SCRIPTS / "setfit_absa.py", labelled],
        )
        # PyABSA calls outside hosts when imported, so it runs without a network.
        offline = "unshare", "-rn", bench.peers / "pyabsa/bin/python"
        peers["PyABSA, BERT-base"] = 64, [*offline, _SCRIPTS / "pyabsa_atepc.py"]
    for name, (count, line) in peers.items():
        done = run(*line, bench.lines("sample", bench.sentences[:count]))
        rate = count / done.answer()["seconds"]
        show(name, f"{rate:.1f} sentences a second; `analyze` is {bench.rate / rate:.1f} times that")


def training(bench: Bench) -> None:
    """Both are whole commands that read, train for two epochs, and save."""
    data, model = bench.work / "tweets.jsonl", bench.work / "trained"
    folds = sorted(bench.data.glob("tweets/en/fold-*.coll"))
    lines = (
        json.dumps(
            {
                "text": e.text,
                "targets": [{"start": t.start, "end": t.end, "polarity": t.polarity} for t in e.targets],
            }
        )
        for e in read_examples(folds[1:])
    )
    data.write_text("\n".join(lines))
    ours = run(COMMAND, "train", data, "-o", model, "--epochs", 2, "--overwrite").seconds
    theirs = run(
        sys.executable, _SCRIPTS / "trainer.py", DEFAULT_ENCODER, data, 2, bench.work / "stock"
    ).seconds
    show(
        "`train`, two epochs on tweets",
        f"{ours:.0f} s; a stock `Trainer` takes {theirs / ours:.2f} times as long",
    )
    gold = sorted(bench.data.glob("semeval14/*.xml"))
    rate = len(read_examples(gold)) / run(COMMAND, "evaluate", *gold).seconds
    show("`evaluate`, the sentences", f"{rate / bench.rate:.2f} times the rate of `analyze`")
