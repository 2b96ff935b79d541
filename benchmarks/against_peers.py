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
    """`train` with no options. The stock `Trainer` is timed for one epoch, without its start-up."""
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
    ours = run(COMMAND, "train", *folds[1:], "-o", model, "--overwrite")
    f1 = json.loads(run(COMMAND, "evaluate", folds[0], "--model", model, "--json").output)["sentiment"]["f1"]
    epochs = ours.messages.count("Epoch ")
    show("`train` on tweet folds 2 to 10", f"{epochs} epochs in {ours.seconds:.0f} s, F1 {f1:.1f} on fold 1")
    theirs = run(
        sys.executable, _SCRIPTS / "trainer.py", DEFAULT_ENCODER, data, bench.work / "stock"
    ).answer()
    ratio = theirs["seconds"] * epochs / ours.seconds
    show("A stock `Trainer`", f"{theirs['seconds']:.0f} s an epoch; `train` is {ratio:.2f} times as fast")
    gold = sorted(bench.data.glob("semeval14/*.xml"))
    rate = len(read_examples(gold)) / run(COMMAND, "evaluate", *gold).seconds
    show("`evaluate`, the sentences", f"{rate / bench.rate:.2f} times the rate of `analyze`")
