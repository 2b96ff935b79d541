import pandas
import polars
import pytest

from targetscope import TargetscopeError, build_report

COLUMNS = {
    "review": ["The pasta was great but the waiter was rude.", None, "The pasta was awful."],
    "row": ["007", "008", "009"],
    "stars": [3, 4, 1],
}


@pytest.mark.parametrize("library", [pandas, polars])
def test_a_frame_in_a_tidy_frame_out_and_on_to_a_report(analyzer, library):
    tidy = analyzer.analyze_frame(library.DataFrame(COLUMNS))
    assert isinstance(tidy, library.DataFrame)
    assert list(tidy["input_row"]) == ["007", "007", "008", "009"]
    assert [value for value in tidy["target"] if isinstance(value, str)] == ["pasta", "waiter", "pasta"]
    groups = build_report(tidy, by="stars").groups.filter(target="pasta")
    assert groups["group", "positive", "negative"].rows() == [("1", 0, 1), ("3", 1, 0)]


@pytest.mark.parametrize("library", [pandas, polars])
def test_a_column_has_the_same_result_columns_whatever_it_holds(analyzer, library):
    full, empty = (analyzer.analyze_frame(library.Series(texts)) for texts in (COLUMNS["review"], []))
    assert list(full["row"]) == [1, 1, 2, 3]
    assert list(empty.columns) == list(full.columns)


def test_pandas_keeps_its_index(analyzer):
    assert list(analyzer.analyze_frame(pandas.Series(COLUMNS["review"], index=[9, 5, 7])).index) == [
        9,
        9,
        5,
        7,
    ]


def test_anything_else_is_refused(analyzer):
    with pytest.raises(TargetscopeError, match="pandas or Polars"):
        analyzer.analyze_frame(["text"])
