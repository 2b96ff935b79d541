"""One contract that every lattice meets, checked against listing all its paths."""

import math
from collections import defaultdict

import numpy as np
import pytest

from targetscope.lattice.chain import chain_lattice
from targetscope.lattice.inference import Posterior, argmax
from targetscope.lattice.masks import label_mask
from targetscope.lattice.scope import scope_lattice
from targetscope.lattice.spans import path_spans, span_posteriors
from targetscope.lattice.structure import Role
from targetscope.lattice.tags import tag_lattice
from targetscope.types import ANY, Annotation, Span

LABELS = ["good", "bad"]
SCOPE = scope_lattice(LABELS)
TAGS = tag_lattice(["a", "b", "c"])
LATTICES = {
    "scope": SCOPE,
    "paper": scope_lattice(LABELS, no_target=False),
    "kinds": scope_lattice(LABELS, ["aspect", "entity"]),
    "chain": chain_lattice(LABELS),
}
every_lattice = pytest.mark.parametrize("lattice", LATTICES.values(), ids=LATTICES)


def all_paths(lattice, length, mask=None):
    paths = [[lattice.size]]
    for word in range(length):
        kept = True if mask is None else mask[word]
        paths = [[*path, s] for path in paths for s in np.flatnonzero(lattice.allowed[path[-1], :-1] & kept)]
    return [np.array(path[1:]) for path in paths if lattice.allowed[path[-1], -1]]


def random_scores(lattice, *shape, scale=1.0):
    random = np.random.default_rng(sum(shape))
    steps = lattice.transitions(random.normal(size=lattice.allowed.shape))
    return scale * random.normal(size=(*shape, lattice.size)), steps


def path_score(path, scores, steps):
    return scores[np.arange(len(path)), path].sum() + steps[[-1, *path], [*path, -1]].sum()


def count_paths(lattice, mask):
    posterior = Posterior(np.where(mask, 0.0, -np.inf)[None], lattice.transitions(), np.array([len(mask)]))
    return round(math.exp(posterior.log_partition[0]))


@pytest.mark.parametrize("lattice", [*LATTICES.values(), TAGS], ids=[*LATTICES, "tags"])
@pytest.mark.parametrize(("length", "scale"), [(1, 1), (2, 1), (4, 1), (4, 500)])
def test_inference_equals_enumeration(lattice, length, scale):
    scores, steps = random_scores(lattice, 1, length, scale=scale)
    paths = all_paths(lattice, length)
    values = np.array([path_score(path, scores[0], steps) for path in paths])
    total = np.logaddexp.reduce(values)
    marginals, counts, spans = np.zeros_like(scores[0]), np.zeros_like(steps), defaultdict(float)
    for path, probability in zip(paths, np.exp(values - total), strict=True):
        marginals[np.arange(length), path] += probability
        np.add.at(counts, ([-1, *path], [*path, -1]), probability)
        for span in path_spans(lattice, path):
            spans[span] += probability

    posterior = Posterior(scores, steps, np.array([length]))
    assert posterior.log_partition[0] == pytest.approx(total)
    np.testing.assert_allclose(posterior.marginals[0], marginals, atol=1e-9)
    np.testing.assert_allclose(posterior.transition_counts(), counts, atol=1e-9)
    best, value = argmax(scores, steps, np.array([length]))
    assert best[0].tolist() == paths[values.argmax()].tolist()
    assert value[0] == pytest.approx(values.max())
    if lattice is TAGS:  # Its spans are its words, which the marginals cover.
        return
    found = span_posteriors(lattice, posterior, 1e-12)
    exact = {
        (start, end, label): share
        for _, start, end, tags in zip(*found, strict=True)
        for label, share in enumerate(tags.sum(1))
    }
    assert {span: exact.get(span, 0) for span in spans} == pytest.approx(dict(spans), abs=1e-9)


@every_lattice
def test_padding_changes_nothing(lattice):
    scores, steps = random_scores(lattice, 4, 9)
    lengths = np.array([3, 9, 1, 6])
    together, (paths, _) = Posterior(scores, steps, lengths), argmax(scores, steps, lengths)
    for row, length in enumerate(lengths):
        alone = scores[row : row + 1, :length], steps, lengths[row : row + 1]
        np.testing.assert_allclose(together.marginals[row, :length], Posterior(*alone).marginals[0])
        assert not together.marginals[row, length:].any()
        assert paths[row, :length].tolist() == argmax(*alone)[0][0].tolist()


@every_lattice
def test_long_input_with_large_scores_is_stable(lattice):
    scores, steps = random_scores(lattice, 1, 3000, scale=50)
    marginals = Posterior(scores, steps, np.array([3000])).marginals
    np.testing.assert_allclose(marginals.sum(2), 1, atol=1e-6)


@pytest.mark.parametrize("gaps", [(), (0,), (3,), (2, 0, 4)])
def test_a_labelling_has_a_path_for_each_split_of_its_gaps(gaps):
    targets = [Annotation(2, 4, "good")]
    for index, gap in enumerate(gaps):
        targets.append(Annotation(targets[-1].end + gap, targets[-1].end + gap + 1, LABELS[index % 2]))
    length = targets[-1].end + 2
    assert count_paths(SCOPE, label_mask(SCOPE, length, targets)) == math.prod(gap + 1 for gap in gaps)
    assert count_paths(LATTICES["chain"], label_mask(LATTICES["chain"], length, targets)) == 1


def test_only_the_papers_lattice_needs_a_target():
    assert scope_lattice("abc", no_target=False).size == 18
    assert [count_paths(LATTICES[n], label_mask(LATTICES[n], 5, [])) for n in ("scope", "paper")] == [1, 0]


def labellings(lattice, length, targets, unmarked=()):
    paths = all_paths(lattice, length, label_mask(lattice, length, targets, unmarked))
    return {tuple(path_spans(lattice, path)) for path in paths}


@every_lattice
def test_partial_labels_allow_what_they_leave_open(lattice):
    assert labellings(lattice, 3, [Annotation(0, 2, None)]) == {((0, 2, 0),), ((0, 2, 1),)}
    assert labellings(lattice, 2, [Annotation(0, 1, "good")], ["bad"]) == {
        ((0, 1, 0),),
        ((0, 1, 0), (1, 2, 1)),
    }
    assert all((1, 2, 0) in spans for spans in labellings(lattice, 3, [Annotation(1, 2, "good")], [ANY]))
    rough = labellings(lattice, 4, [Annotation(1, 3, "good", rough=True)])
    assert {((1, 3, 0),), ((2, 3, 0),), ((0, 3, 0),)} <= rough
    assert all(any(start <= 2 < end for start, end, _ in spans) for spans in rough)


def test_opinion_words_stay_in_their_targets_scope():
    targets = [Annotation(0, 1, "good", opinions=(Span(2, 3),)), Annotation(5, 6, "bad")]
    paths = all_paths(SCOPE, 6, label_mask(SCOPE, 6, targets))
    assert len(paths) == 3
    assert all(SCOPE.role[path[2]] == Role.AFTER for path in paths)
