import json
import random
from itertools import product
from math import exp
from zlib import crc32

import pytest
import torch

import targetscope
from targetscope import TargetscopeError
from targetscope.formats.corpora import Layout, read_examples
from targetscope.lattice.tags import tag_lattice
from targetscope.runtime.analyzer import predict
from targetscope.text.vocabulary import WordEncoder
from targetscope.training.assembly import build_network
from targetscope.training.crossval import cross_validate
from targetscope.training.instances import counted_batches, make_tagged_instances, task_words
from targetscope.training.recipes import TASKS
from targetscope.training.settings import Settings
from targetscope.training.train import train

SENTENCES = [
    "I/PRON can/AUX fish/VERB ./PUNCT",
    "The/DET can/NOUN fell/VERB ./PUNCT",
    "I/PRON do/AUX n't/PART fish/VERB ./PUNCT",
    "The/DET fish/NOUN 's/POS e-mail/NOUN fell/VERB ./PUNCT",
]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, chooser = tmp_path_factory.mktemp("tasks"), random.Random(0)
    with (folder / "tags.conllu").open("w") as file:
        for sentence in SENTENCES * 10:
            print("# newpar\n1-2\tx" + "\t_" * 8, file=file)
            for number, (word, tag) in enumerate((pair.split("/") for pair in sentence.split()), 1):
                print(number, word, "_", tag, tag[0], *"_____", sep="\t", file=file)
            print(file=file)
    with (folder / "label.csv").open("w") as file:
        print("id,review,Sentiment", file=file)
        for number in range(120):
            word, label = chooser.choice([("great", "POS"), ("fine", "Positive"), ("awful", "neg")])
            words = [word, *chooser.choices(["the", "food", "was", "here"], k=chooser.randrange(3, 7))]
            print(number, " ".join(chooser.sample(words, len(words))), label, sep=",", file=file)
    return {"tags": folder / "tags.conllu", "label": folder / "label.csv"}


def trained(files, folder, task, name, **settings):
    examples = read_examples([files[task]], Layout(task))
    steps = {} if name == "hmm" else {"epochs": 8, "batch_words": 40}
    train(examples, folder / "model", Settings(task=task, recipe=name, **steps, **settings))
    return examples, targetscope.load(folder / "model")


@pytest.mark.parametrize("name", TASKS["tags"])
def test_each_tagger_reads_context_in_raw_text(files, tmp_path, name):
    examples, tagger = trained(files, tmp_path, "tags", name)
    for example, result in zip(examples, predict(tagger, examples), strict=True):
        assert [(t.start, t.end, t.polarity) for t in result.targets] == [
            (t.start, t.end, t.polarity) for t in example.targets
        ]
    found = tagger.analyze("I don't fish. The can fell. I can fish.").targets
    assert " ".join(f"{t.text}/{t.polarity}" for t in found) == " ".join(SENTENCES[n] for n in (2, 1, 0))
    assert [(t.polarity, t.name) for t in tagger.analyze("The can fell.", ["CAN"]).targets] == [
        ("NOUN", "CAN")
    ]
    assert tagger.analyze(" ").targets == ()
    assert len(tagger.analyze("\ud83d " * 1200).targets) == 1200


@pytest.mark.parametrize(
    ("name", "loss"),
    [*((name, None) for name in TASKS["label"]), ("linear", "hinge"), ("linear", "perceptron")],
)
def test_each_classifier_labels_whole_texts_whatever_their_batch(files, tmp_path, name, loss):
    _, classifier = trained(files, tmp_path, "label", name, loss=loss)
    texts = [" the food was great ", "the food here was awful", "fine", "was here " * 80]
    found = [result.targets for result in classifier.analyze_many(texts)]
    assert [(t.text, t.polarity) for (t,) in found[:2]] == [
        (texts[0].strip(), "positive"),
        (texts[1], "negative"),
    ]
    alone = [classifier.analyze(text).targets[0].confidence for text in texts]
    assert alone == pytest.approx([t.confidence for (t,) in found], abs=0.01)
    with pytest.raises(TargetscopeError, match="takes no targets"):
        classifier.analyze("fine food", ["food"])


def test_the_linear_classifiers_features_are_binary(files, tmp_path):
    _, classifier = trained(files, tmp_path, "label", "linear")
    twice, often = (classifier.analyze("great food " * n).targets[0].probabilities for n in (2, 9))
    assert twice == often


def test_the_hmm_is_a_distribution_and_sums_over_all_tags(files, tmp_path):
    examples, tagger = trained(files, tmp_path, "tags", "hmm")
    lattice = tag_lattice(tagger.model.manifest.labels)
    words = [word for example in examples for word in task_words(example, "tags")]
    model, encoder = build_network(TASKS["tags"]["hmm"].design, lattice, words)
    model.count(counted_batches(make_tagged_instances(examples, encoder, lattice, "tags"), encoder))
    for table in (model.words, model.shapes, model.transitions.T):
        assert table.exp().sum(0).tolist() == pytest.approx([1] * table.shape[1], abs=1e-4)
    inputs = encoder.collate([encoder.encode(["I", "can", "swim"])])
    emitted = model({name: torch.from_numpy(array) for name, array in inputs.items()}).tolist()
    steps = model.transitions.tolist()
    total = sum(
        exp(
            steps[-1][a]
            + emitted[0][a]
            + steps[a][b]
            + emitted[1][b]
            + steps[b][c]
            + emitted[2][c]
            + steps[c][-1]
        )
        for a, b, c in product(range(lattice.size), repeat=3)
    )
    assert exp(tagger.analyze("I can swim").log_probability) / total == pytest.approx(1, abs=1e-3)


def test_saved_models_get_the_traits_that_they_were_trained_on():
    encoder = WordEncoder.of(["<unknown>"])
    inputs = encoder.collate([encoder.encode(["Route66"])])
    expected = [crc32(trait.encode()) % 2**20 for trait in ("route00", "Aaa00", "rou", "e00", "00")]
    assert (inputs["traits"].tolist(), inputs["characters"].tolist()) == ([expected], [list(b"Route66")])


@pytest.mark.parametrize("task", ["tags", "label"])
def test_the_commands_go_from_training_to_scored_predictions(files, tmp_path, command, task):
    def run(*line, **options):
        return command(*line, cwd=tmp_path, **options)

    assert f"--task {task}" in run("train", files[task], "-o", "model", status=1).stderr
    run("train", files[task], "-o", "model", "--task", task, "--batch-words", 40)
    assert json.loads(run("evaluate", files[task], "--model", "model", "--json").stdout)["accuracy"] == 100
    run("crossval", files[task], "-o", "run", "--task", task, "--folds", 2)
    scored = run("evaluate", files[task], "--task", task, "--predictions", "run/predictions.jsonl").stdout
    assert "Accuracy on" in scored
    run("analyze", "--text", "The fish's great", "--model", "model", "-o", "out.jsonl")
    assert json.loads(run("evaluate", "out.jsonl", "--model", "model", "--json").stdout)["accuracy"] == 100


def test_files_that_spell_a_label_differently_share_one_class(tmp_path):
    def read(name, *labels):
        rows = (f"{text},{label}\n" for text, label in zip(["a late goal", "a new law"], labels, strict=True))
        (tmp_path / name).write_text("text,label\n" + "".join(rows) * 10)
        return read_examples([tmp_path / name], Layout("label"))

    first, second = read("first.csv", "sport", "politics"), read("second.csv", "SPORT", "Politics")
    settings = Settings(task="label", epochs=8, batch_words=20)
    manifest = train(first * 2, tmp_path / "model", settings, dev=second)
    assert (manifest.labels, manifest.dev_f1) == (("politics", "sport"), 100)
    assert cross_validate([first, second], tmp_path / "run", settings)["mean"]["label"]["accuracy"] == 100


def test_settings_that_do_not_fit_the_task_are_refused(files, tmp_path, toy_examples):
    for settings, message in [
        (Settings(recipe="hmm"), "needs --task tags"),
        (Settings(task="tags", recipe="hmm", loss="hinge"), "no use for --loss"),
        (Settings(task="tags", recipe="bilstm", clusters=files["tags"]), "no use for --clusters"),
        (Settings(task="tags"), "a target on every word"),
        (Settings(task="label"), "over the whole text"),
    ]:
        with pytest.raises(TargetscopeError, match=message):
            train(toy_examples, tmp_path / "model", settings)
