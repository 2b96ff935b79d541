import itertools
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

import targetscope
from targetscope import Query, Span, TargetscopeError
from targetscope.runtime.batching import available_cores
from targetscope.runtime.document import MAX_CHARACTERS

SENTENCE = "The pasta was great but the waiter was rude."


def verdicts(result):
    return [(target.text, target.polarity) for target in result.targets]


def varied_texts(count):
    chooser = random.Random(0)
    things, opinions = ["soup", "battery life", "Delta", "the seats"], ["superb", "not good", "there", "😡"]

    def clause():
        return f"{chooser.choice(things)} was {chooser.choice(opinions)}{chooser.choice('.,!')}"

    return [" ".join(clause() for _ in range(chooser.choice([0, 1, 2, 5, 30]))) for _ in range(count)]


def test_the_headline_example(analyzer):
    pasta, waiter = (result := analyzer.analyze(SENTENCE)).targets
    assert verdicts(result) == [("pasta", "positive"), ("waiter", "negative")]
    assert "great" in SENTENCE[pasta.scope.start : pasta.scope.end]
    assert "rude" in SENTENCE[waiter.scope.start : waiter.scope.end]


@given(
    st.lists(st.sampled_from(["great pasta", "rude waiter", "\r\n", "😀", "\ud83d"]) | st.text(max_size=9))
)
def test_any_text_gets_true_offsets(analyzer, parts):
    text = " ".join(parts)
    targets = analyzer.analyze(text).targets
    for target in targets:
        assert text[target.start : target.end] == target.text
        assert 0 <= target.scope.start <= target.start < target.end <= target.scope.end <= len(text)
        assert 0 < target.confidence <= 1
        assert sum(target.probabilities.values()) == pytest.approx(1, abs=1e-3)
    assert all(left.end <= right.start for left, right in itertools.pairwise(targets))


def test_a_text_gets_the_same_result_alone_in_a_batch_and_across_threads(analyzer):
    texts = varied_texts(300)
    with ThreadPoolExecutor(4) as threads:
        assert list(analyzer.analyze_many(texts)) == list(threads.map(analyzer.analyze, texts))


def test_a_long_text_is_read_to_its_end():
    analyzer = targetscope.load(threshold=0.15)  # The model is less sure of each repeat of a mention.
    for joint in (" ", " and "):
        text = joint.join([SENTENCE if joint == " " else SENTENCE[:-1].lower()] * 300)
        starts = [0, *(target.start for target in analyzer.analyze(text).targets), len(text)]
        assert max(b - a for a, b in itertools.pairwise(starts)) < 3 * len(SENTENCE)


def test_a_bad_text_fails_alone(analyzer):
    results = list(analyzer.analyze_many([SENTENCE, None, "x" * (MAX_CHARACTERS + 1), "", SENTENCE]))
    assert [(len(r.targets), bool(r.error)) for r in results] == [
        (2, False),
        (0, True),
        (0, True),
        (0, False),
        (2, False),
    ]


def test_a_pronoun_is_a_target_only_when_asked_for(analyzer):
    assert not analyzer.analyze("It is fast and I love it.").targets
    assert verdicts(analyzer.analyze("I love it.", ["it"])) == [("it", "positive")]


def test_a_products_parts_are_aspects_and_its_maker_an_entity(analyzer):
    text = "Great product. The speaker works well and the price is right. Thank you Panasonic!"
    kinds = {target.text: target.kind for target in analyzer.analyze(text).targets}
    assert kinds.pop("Panasonic") == "entity"
    assert set(kinds.values()) == {"aspect"}


def test_a_compound_is_one_target(analyzer):
    assert verdicts(analyzer.analyze("Very easy to set up.")) == [("set up", "positive")]


def test_many_is_lazy(analyzer):
    assert next(analyzer.analyze_many(itertools.repeat(SENTENCE))).text == SENTENCE


def test_named_targets_are_exactly_those_asked_for(analyzer):
    assert verdicts(analyzer.analyze(SENTENCE, ["WAITER", "chef"])) == [("waiter", "negative")]
    assert analyzer.analyze(SENTENCE, {"service": ["waiter"]}).targets[0].name == "service"
    (result,) = analyzer.analyze_many([Query(SENTENCE, [Span(0, 9), (4, 9), (15, 17)])])
    assert [target.text for target in result.targets] == ["The pasta", "pasta", "re"]


def test_a_higher_threshold_or_a_kind_keeps_a_subset(analyzer):
    text = " ".join(varied_texts(10))
    everything = analyzer.analyze(text).targets
    sure, named = (
        targetscope.load(**option).analyze(text).targets
        for option in ({"threshold": 0.8}, {"kind": "entity"})
    )
    assert [t.start for t in sure] == [t.start for t in everything if t.confidence >= 0.8]
    assert named == tuple(t for t in everything if t.kind == "entity")


@pytest.mark.parametrize(
    "text",
    ["La comida estaba deliciosa pero el camarero fue grosero.", "Еда была отличная", "这家餐厅的菜很好吃"],
)
def test_another_language_is_reported(analyzer, text):
    result = analyzer.analyze(text)
    assert not result.targets
    assert "language" in result.warning


def test_foreign_dishes_are_not_another_language(analyzer):
    assert analyzer.analyze("Loved the gnocchi alla sorrentina and crème brûlée").warning is None


def test_an_analyzer_pickles_with_its_options(toy_model):
    copy = pickle.loads(pickle.dumps(targetscope.load(toy_model, threshold=0.6)))
    assert (copy.threshold, verdicts(copy.analyze("The room was awful."))) == (0.6, [("room", "negative")])


def test_an_unknown_device_is_refused():
    with pytest.raises(TargetscopeError, match="choose cpu or cuda"):
        targetscope.load(device="tpu")


def test_a_containers_quota_limits_the_threads(tmp_path):
    unlimited = available_cores(tmp_path)
    (tmp_path / "cpu.max").write_text("max 100000")
    assert available_cores(tmp_path) == unlimited
    (tmp_path / "cpu.max").write_text("50000 100000")
    assert available_cores(tmp_path) == 1


def test_a_result_draws_itself_and_text_stays_text(analyzer):
    page = analyzer.analyze(f"<script> {SENTENCE}", ["pasta"])._repr_html_()
    assert "&lt;script&gt;" in page
    assert "<b>pasta</b> <small>positive" in page
