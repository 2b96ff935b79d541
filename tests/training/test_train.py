import random
from dataclasses import replace

import numpy as np
import pytest

import targetscope
from targetscope import TargetscopeError
from targetscope.metrics.evaluation import evaluate
from targetscope.runtime.folder import GRAPH
from targetscope.training import export, loop
from targetscope.training.settings import Settings
from targetscope.training.train import save_as_int8, train
from targetscope.types import Annotation, Example


def f1(folder, examples):
    results = targetscope.load(folder).analyze_many(example.text for example in examples)
    return evaluate(examples, [result.targets for result in results]).scores["sentiment"].f1


def test_the_default_recipe_learns_and_leaves_only_a_model(toy_model, toy_examples):
    assert f1(toy_model, toy_examples) > 95
    assert targetscope.load(toy_model).analyze("It was here.").targets == ()
    assert [path.name for path in toy_model.parent.iterdir()] == ["toy"]


@pytest.mark.parametrize(
    "change", [{"recipe": "bio"}, {"loss": "hinge"}, {"loss": "perceptron", "recipe": "bio"}]
)
def test_other_lattices_and_losses_learn(tmp_path, toy_examples, toy_settings, change):
    train(toy_examples, tmp_path / "model", replace(toy_settings, **change))
    assert f1(tmp_path / "model", toy_examples) > 60


def test_an_encoder_outside_the_bert_family_trains_exports_and_continues(
    tmp_path, toy_examples, toy_settings, make_encoder
):
    encoder = make_encoder("distilbert", dim=64, n_layers=2, n_heads=2, hidden_dim=128)
    train(toy_examples, tmp_path / "model", replace(toy_settings, encoder=encoder))
    train(toy_examples, tmp_path / "more", Settings(start_from=str(tmp_path / "model"), epochs=1))
    assert min(f1(tmp_path / name, toy_examples) for name in ("model", "more")) > 85


def test_a_killed_run_ends_where_an_unbroken_one_does(tmp_path, toy_examples, toy_settings, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    settings, steps = replace(toy_settings, epochs=3), []

    def kill(stage, done, total):
        if done == 15:
            raise KeyboardInterrupt

    train(toy_examples, tmp_path / "whole", settings, dev=toy_examples[:20])
    with pytest.raises(KeyboardInterrupt):
        train(toy_examples, tmp_path / "cut", settings, dev=toy_examples[:20], progress=kill)
    assert not (tmp_path / "cut").exists()
    train(
        toy_examples,
        tmp_path / "cut",
        settings,
        dev=toy_examples[:20],
        progress=lambda *a: steps.append(a[1]),
    )
    assert steps[0] == 16
    assert (tmp_path / "cut" / GRAPH).read_bytes() == (tmp_path / "whole" / GRAPH).read_bytes()


@pytest.mark.parametrize(
    ("limit", "int8", "advice"), [(200_000, False, "leave out --float"), (50_000, True, "smaller encoder")]
)
def test_a_network_too_large_to_save_is_refused_before_training(
    tmp_path, toy_examples, toy_settings, monkeypatch, limit, int8, advice
):
    monkeypatch.setattr(export, "MAX_WEIGHT_BYTES", limit)
    settings, steps = replace(toy_settings, int8=int8), []
    with pytest.raises(TargetscopeError, match=advice):
        train(toy_examples, tmp_path / "model", settings, progress=lambda *step: steps.append(step))
    assert not steps


def test_a_student_learns_from_unlabelled_text(tmp_path, toy_model, toy_examples, toy_settings):
    settings = replace(toy_settings, teacher=str(toy_model))
    train(
        toy_examples[:2],
        tmp_path / "student",
        settings,
        unlabelled=[example.text for example in toy_examples],
    )
    assert f1(tmp_path / "student", toy_examples) > 90


def test_continuing_keeps_what_was_learned(tmp_path, toy_model, toy_examples):
    settings = Settings(start_from=str(toy_model), epochs=1, learning_rate=1e-7, frozen_layers=1)
    train(toy_examples[:20], tmp_path / "model", settings)
    assert f1(tmp_path / "model", toy_examples) > 95


def test_a_model_that_learned_few_texts_by_heart_is_unsure_and_still_answers(
    tmp_path, toy_model, toy_examples, caplog
):
    def at_random(target):
        return replace(target, polarity=chooser.choice(["positive", "neutral", "negative"]))

    chooser = random.Random(0)
    distinct = {example.text: example for example in toy_examples if len(example.targets) == 2}.values()
    noise = [replace(example, targets=tuple(map(at_random, example.targets))) for example in distinct]
    seen, unseen = noise[:44], noise[44:]
    cut = Example("The room was here.", (Annotation(4, 6, "neutral"),))
    settings = Settings(start_from=str(toy_model), epochs=60, learning_rate=5e-3)
    train([*seen, cut], tmp_path / "model", settings)
    results = targetscope.load(tmp_path / "model").analyze_many(example.text for example in unseen)
    confidence = [target.confidence for result in results for target in result.targets]
    assert f1(tmp_path / "model", seen) > 80
    assert len(confidence) > 1.5 * len(unseen)
    assert np.mean(confidence) == pytest.approx(1 / 3, abs=0.15)
    assert caplog.text.count("widened") == 1


def test_too_few_texts_to_calibrate_on_keep_the_starting_models_calibration(tmp_path, toy_examples):
    manifest = train(toy_examples[:5], tmp_path / "model", Settings(start_from="default", epochs=1))
    assert manifest.calibration == targetscope.load().model.manifest.calibration != (1.0, 0.0)


def test_continuing_takes_the_users_own_labels(tmp_path, toy_model, toy_examples):
    def stars(example):
        names = {"positive": "5 stars", "negative": "1 star", "neutral": "neutral"}
        return replace(
            example, targets=tuple(replace(t, polarity=names[t.polarity]) for t in example.targets)
        )

    examples = list(map(stars, toy_examples))
    manifest = train(examples, tmp_path / "model", Settings(start_from=str(toy_model), learning_rate=2e-3))
    assert manifest.labels == ("1 star", "5 stars", "neutral")
    assert f1(tmp_path / "model", examples) > 90


def test_a_corpus_that_omits_neutral_mentions_does_not_unteach_them(tmp_path, toy_examples, toy_settings):
    def without_neutral(example):
        return Example(
            example.text, tuple(t for t in example.targets if t.polarity != "neutral"), ("neutral",)
        )

    train(toy_examples[:50] + list(map(without_neutral, toy_examples[50:])), tmp_path / "model", toy_settings)
    (target,) = targetscope.load(tmp_path / "model").analyze("The room was here.").targets
    assert (target.text, target.polarity) == ("room", "neutral")


def test_int8_keeps_the_float_models_scores(tmp_path, toy_examples, toy_settings):
    train(toy_examples, tmp_path / "float", replace(toy_settings, epochs=4, int8=False))
    save_as_int8(tmp_path / "float", tmp_path / "int8", toy_examples, [])
    exact, rounded = (targetscope.load(tmp_path / name).model for name in ("float", "int8"))
    inputs = exact.encoder.collate([exact.encoder.encode(e.text.split()) for e in toy_examples[:30]])
    assert 0 < np.abs(exact.score(inputs) - rounded.score(inputs)).mean() < 0.05


def test_nothing_is_replaced_unasked(tmp_path, toy_model, toy_examples, toy_settings):
    with pytest.raises(TargetscopeError, match="already exists"):
        train(toy_examples, toy_model, toy_settings)
    (tmp_path / "thesis.txt").write_text("years of work")
    with pytest.raises(TargetscopeError, match="something other than a model"):
        train(toy_examples, tmp_path, toy_settings, overwrite=True)
    assert (tmp_path / "thesis.txt").read_text() == "years of work"
