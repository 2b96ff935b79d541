import pytest
from hypothesis import given
from hypothesis import strategies as st

from targetscope import TargetscopeError
from targetscope.text.names import MentionFinder
from targetscope.text.windows import MAX_WINDOW_WORDS, split_windows
from targetscope.text.words import split_words


@given(st.text())
def test_words_stand_at_their_offsets(text):
    words = split_words(text)
    assert [text[start:end] for start, end in zip(words.starts, words.ends, strict=True)] == words.forms
    assert all(end <= start for end, start in zip(words.ends, words.starts[1:], strict=False))


def test_words_of_a_tweet():
    text = "@Fly_North didn't refund $12.50!!! Dr. Lee's bag👍🏽 https://example.com/a?b #fail"
    expected = "@Fly_North didn't refund $ 12.50 !!! Dr. Lee 's bag 👍🏽 https://example.com/a?b #fail"
    assert split_words(text).forms == expected.split()


@given(st.lists(st.integers(0, 250), max_size=8))
def test_each_word_is_in_one_core_and_windows_are_bounded(sentence_lengths):
    text = " ".join("word " * length + "end." for length in sentence_lengths)
    words = split_words(text)
    windows = split_windows(text, words)
    assert [index for window in windows for index in window.core] == list(range(len(words.forms)))
    assert all(w.start <= w.core.start < w.core.stop <= w.end <= w.start + MAX_WINDOW_WORDS for w in windows)


def test_names_match_whole_words_in_any_case_and_the_longest_wins():
    text = "@UNITED reunited me with my bag; Virgin  America and virgin did not. UA!"
    finder = MentionFinder({"United": ["UA"], "Virgin": [], "Virgin America": []})
    assert [(text[m.start : m.end], m.name) for m in finder.find(text)] == [
        ("UNITED", "United"),
        ("Virgin  America", "Virgin America"),
        ("virgin", "Virgin"),
        ("UA", "United"),
    ]


@pytest.mark.parametrize("wanted", [[" "], [(2, 99)], [(3, 3)], [7]])
def test_a_bad_target_is_refused(wanted):
    with pytest.raises(TargetscopeError):
        MentionFinder(wanted).find("A short text")
