import numpy as np
import pytest
from seqeval.metrics import classification_report
from seqeval.scheme import IOB2

from targetscope.formats.conll import TokenLine, tagged_example
from targetscope.metrics.calibration import calibrate, expected_calibration_error, fit_calibration
from targetscope.metrics.evaluation import evaluate, paired_bootstrap
from targetscope.types import Annotation, Example

TEXT = "good wine list and bad soup at noon"
WINE, SOUP = Annotation(5, 14, "positive"), Annotation(23, 27, "negative")
GOLD = Example(TEXT, (WINE, SOUP))


def test_each_measure_on_a_worked_example():
    predicted = [Annotation(5, 9, "positive"), Annotation(23, 27, "positive"), Annotation(31, 35, "neutral")]
    report = evaluate([GOLD], [predicted])
    assert {name: score.f1 for name, score in report.scores.items()} == {
        "target": 40,
        "sentiment": 0,
        "subjectivity": 40,
        "non_neutral": 0,
        "non_neutral_lenient": 50,
        "partial_target": 80,
    }
    assert report.confusion["negative"] == {"positive": 1}


def test_one_prediction_never_counts_for_two_gold_spans():
    assert evaluate([GOLD], [[Annotation(0, 35, "positive")]]).scores["partial_target"].recall == 50
    assert evaluate([GOLD], [[WINE, WINE]]).scores["sentiment"].precision == 50


def test_what_a_corpus_leaves_unmarked_is_not_held_against_a_system():
    predicted = [WINE, SOUP, Annotation(31, 35, "neutral")]
    assert evaluate([Example(TEXT, GOLD.targets, ("neutral",))], [predicted]).scores["sentiment"].f1 == 100


def test_the_bootstrap_tells_a_real_gap_from_none():
    gold, whole, half = [GOLD] * 40, [[WINE, SOUP]] * 40, [[WINE], [WINE, SOUP]] * 20
    assert paired_bootstrap(gold, whole, half) < 0.01
    assert paired_bootstrap(gold, half, half[::-1]) > 0.3


def test_calibration_mends_overconfidence():
    random = np.random.default_rng(0)
    truth = random.uniform(0.2, 0.95, 5000)
    claimed, correct = calibrate(truth, 2.0, 1.0), (random.random(5000) < truth).tolist()
    fitted = fit_calibration(claimed.tolist(), correct)
    assert fitted == pytest.approx((0.5, -0.5), abs=0.1)
    assert expected_calibration_error(claimed.tolist(), correct) > 0.1
    assert expected_calibration_error(calibrate(claimed, *fitted).tolist(), correct) < 0.03


def test_exact_match_agrees_with_seqeval_in_strict_mode():
    random = np.random.default_rng(0)
    choices = ["O", "O", "B-positive", "I-positive", "B-negative"]
    gold = random.choice(choices, (200, 8))
    systems = [gold, np.where(random.random(gold.shape) < 0.2, random.choice(choices, gold.shape), gold)]
    examples = [
        [tagged_example(["w"] * 8, tags, [TokenLine("", [])] * 8) for tags in rows] for rows in systems
    ]

    def well_formed(example):
        tags = ["O"] * 8
        for t in example.targets:
            tags[t.start // 2 : t.end // 2 + 1] = [f"B-{t.polarity}"] + [f"I-{t.polarity}"] * (
                (t.end - t.start) // 2
            )
        return tags

    ours = evaluate(examples[0], [example.targets for example in examples[1]]).scores["sentiment"]
    tags = [list(map(well_formed, rows)) for rows in examples]
    theirs = classification_report(*tags, mode="strict", scheme=IOB2, output_dict=True)["micro avg"]
    expected = [100 * theirs[part] for part in ("precision", "recall", "f1-score")]
    assert [ours.precision, ours.recall, ours.f1] == pytest.approx(expected, abs=0.01)
