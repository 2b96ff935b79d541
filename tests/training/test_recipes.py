import json
from dataclasses import replace

import numpy as np
import pytest
import torch

import targetscope
from targetscope import TargetscopeError
from targetscope.formats.native import to_record
from targetscope.formats.vectors import read_vectors
from targetscope.formats.writers import write_records
from targetscope.lattice.scope import scope_lattice
from targetscope.lattice.structure import Role
from targetscope.metrics.evaluation import evaluate
from targetscope.training.assembly import build_network
from targetscope.training.recipes import RECIPES, Design
from targetscope.training.settings import Settings
from targetscope.training.train import train


def test_a_paths_score_is_the_sum_of_the_papers_edges():
    lattice, text = scope_lattice(["+", "-"], no_target=False), "so Oz and Shin Bob Lim were fine"
    torch.manual_seed(0)
    scorer, encoder = build_network(Design(width=8), lattice, text.split())
    torch.nn.init.normal_(scorer.reader.words.learned.weight)
    rows = [encoder.encode(text.split()), encoder.encode(["a longer row makes padding"] * 11)]
    inputs = {name: torch.from_numpy(array) for name, array in encoder.collate(rows).items()}
    with torch.no_grad():
        scores, reader = scorer.eval()(inputs), scorer.reader
        spelled = reader.spelling(inputs["characters"], inputs["word_lengths"])
        e = torch.cat([reader.words(inputs["words"]), spelled], 1)[inputs["layout"][0, :8]]
        h = reader.context(e[None], torch.tensor([8]))[0]
        w = torch.cat([reader.implicit.own.weight, reader.implicit.other.weight], 1)
        b, u = reader.implicit.own.bias, reader.implicit.weigh.weight[0]
        beta = torch.tensor([[u @ (w @ torch.cat([e_k, e_j]) + b).relu() for e_j in e] for e_k in e])
        f_t, f_s, g_s = scorer.target(h), scorer.sentiment(h), scorer.ends(beta.softmax(1) @ e)
    plus, minus, (first, middle, last, single) = 0, 1, range(4)
    edges = [
        f_s[0, plus],  # B+ to B+
        g_s[1, plus],  # B+ to E(S, +)
        f_t[1, single] + g_s[1, plus],  # E(S, +) to A+
        f_s[1, plus],  # A+ to B-
        f_s[2, minus],  # B- to B-
        g_s[3, minus],  # B- to E(B, -)
        f_t[3, first],
        f_t[4, middle],
        f_t[5, last] + g_s[5, minus],  # E(E, -) to A-
        f_s[5, minus],
        f_s[6, minus],  # A- to the last word's A-, which no edge leaves
    ]
    roles = [
        Role.BEFORE,
        Role.SINGLE,
        Role.BEFORE,
        Role.FIRST,
        Role.MIDDLE,
        Role.LAST,
        Role.AFTER,
        Role.AFTER,
    ]
    path = [
        np.flatnonzero((lattice.role == role) & (lattice.label == (k > 1)))[0] for k, role in enumerate(roles)
    ]
    assert scores[range(8), path].sum().item() == pytest.approx(sum(edges).item(), abs=1e-4)


@pytest.mark.parametrize("name", [name for name, recipe in RECIPES.items() if recipe.design])
def test_each_recipe_learns_and_runs_on_raw_text(tmp_path, toy_examples, name):
    examples = toy_examples[:60]
    train(
        examples,
        tmp_path / "model",
        Settings(recipe=name, width=32, epochs=12, learning_rate=0.015, batch_words=50),
    )
    analyzer = targetscope.load(tmp_path / "model")
    found = [result.targets for result in analyzer.analyze_many(example.text for example in examples)]
    assert evaluate(examples, found).scores["sentiment"].f1 > 80
    alone = [analyzer.analyze(example.text).targets for example in examples]
    assert [[t.confidence for t in row] for row in alone] == [
        pytest.approx([t.confidence for t in row], abs=0.01) for row in found
    ]
    assert analyzer.analyze("\ud83d").error is None


@pytest.mark.parametrize("header", ["", "3 2\n"])
def test_vectors_keep_the_commonest_words_and_the_wanted_ones(tmp_path, header):
    (tmp_path / "v.txt").write_text(f"{header}The 1 2 \nthe 3 4\nof 5 6\n. . . 0 0\nrare 7 8\n")
    vectors = read_vectors(tmp_path / "v.txt", str.lower, {"rare", "."}, 1)
    assert {word: vector.tolist() for word, vector in vectors.items()} == {"the": [1, 2], "rare": [7, 8]}


def test_a_word_never_trained_on_is_known_by_its_vector(tmp_path, toy_examples):
    vectors = {"great": "1 0", "lovely": "1 0", "superb": "1 0", "awful": "0 1", "rude": "0 1", "dire": "0 1"}
    (tmp_path / "v.txt").write_text("".join(f"{word} {numbers}\n" for word, numbers in vectors.items()))
    settings = Settings(recipe="bi-gru", vectors=tmp_path / "v.txt", width=32, learning_rate=0.01, epochs=15)
    train(toy_examples, tmp_path / "model", settings)
    results = targetscope.load(tmp_path / "model").analyze_many(
        ["The room was superb.", "The room was dire."]
    )
    assert [result.targets[0].polarity for result in results] == ["positive", "negative"]
    with pytest.raises(TargetscopeError, match="no use for --vectors"):
        train(toy_examples, tmp_path / "other", replace(settings, recipe="default"))


def test_crossval_keeps_predictions_and_resumes_only_the_same_run(tmp_path, toy_examples, command):
    def run(*options, **more):
        line = "crossval gold.jsonl -o run --folds 3 --recipe bi-gru --width 16 --learning-rate 0.02 --json"
        return command(*line.split(), *options, cwd=tmp_path, **more)

    write_records(lambda: map(to_record, toy_examples), tmp_path / "gold.jsonl", "jsonl")
    run("--first", 1)
    written = (tmp_path / "run/fold-01.jsonl").stat().st_mtime_ns
    scores = json.loads(run().stdout)
    assert (tmp_path / "run/fold-01.jsonl").stat().st_mtime_ns == written
    each = [fold["sentiment"]["f1"] for fold in scores["folds"]]
    assert (len(each), scores["mean"]["sentiment"]["f1"]) == (3, pytest.approx(np.mean(each), abs=0.01))
    command("evaluate", "gold.jsonl", "--predictions", "run/predictions.jsonl", cwd=tmp_path)
    assert "other data or options" in run("--seed", 1, status=1).stderr
