import pytest

from targetscope import TargetscopeError
from targetscope.formats.corpora import Layout, read_examples


def labelled(tmp_path, name, content, *layout):
    (tmp_path / name).write_text(content)
    examples = read_examples([tmp_path / name], Layout(*layout))
    return [(e.text[t.start : t.end], t.polarity) for e in examples for t in e.targets]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "So good, really $LABEL$ 1\n\nBad $LABEL$ 0\n"),
        ("a.txt", "__label__1 So good, really\n__label__0 Bad\n"),
        ("a.txt", "1 #### So good, really\r\n0 #### Bad\r\n"),
        ("a.tsv", "sentence\tlabel\nSo good, really\t1\nBad\t0\n"),
        ("a.csv", "Export\n\nStars;Text\n1;So good, really\n0;Bad\n"),
        ("a.jsonl", '{"text": "So good, really", "label": 1.0, "id": 7}\n{"text": "Bad", "label": 0}\n'),
    ],
)
def test_labels_are_the_same_in_every_format(tmp_path, name, content):
    assert labelled(tmp_path, name, content, "label") == [("So good, really", "1"), ("Bad", "0")]


def test_a_label_has_one_spelling(tmp_path):
    table = "text,label\nA,Spam\nB,SPAM\nC,Spam\nD,Ham\nE,\n"
    found = labelled(tmp_path, "a.csv", table, "label", None, None, ("ham",))
    assert [label for _, label in found] == ["Spam", "Spam", "Spam", "ham", None]


@pytest.mark.parametrize("text", ["a #### b", "a $LABEL$ b"])
def test_a_text_in_json_lines_is_not_taken_for_a_labelled_line(tmp_path, text):
    line = f'{{"text":"{text}","targets":[{{"start":0,"end":1,"polarity":"x"}}]}}'
    assert labelled(tmp_path, "a.jsonl", line) == [("a", "x")]


def test_an_unclear_label_column_is_asked_for(tmp_path):
    table = "text,stars,shop\nGood,5,Soho\n"
    with pytest.raises(TargetscopeError, match="--label-column: 'shop', 'stars'"):
        labelled(tmp_path, "a.csv", table, "label")
    assert labelled(tmp_path, "a.csv", table, "label", "Stars") == [("Good", "5")]


def test_tags_come_from_the_chosen_column_as_they_are_spelled(tmp_path):
    conll = "-DOCSTART- -X- O\n\nAnn NNP B-PER\n's POS O\n# # O\n"
    assert labelled(tmp_path, "a.txt", conll, "tags") == [("Ann", "B-PER"), ("'s", "O"), ("#", "O")]
    assert labelled(tmp_path, "a.txt", conll, "tags", "2") == [("Ann", "NNP"), ("'s", "POS"), ("#", "#")]
    rest = "\t_" * 5
    conllu = f"# newdoc\n1\t10 000\t_\tNUM\tCD{rest}\n1.1\tis\t_\tAUX\t_{rest}\n2\t#\t_\t_\tSYM{rest}\n"
    assert labelled(tmp_path, "a.txt", conllu, "tags") == [("10 000", "NUM"), ("#", None)]
    assert labelled(tmp_path, "a.txt", conllu, "tags", "XPOS") == [("10 000", "CD"), ("#", "SYM")]
    with pytest.raises(TargetscopeError, match=r"a\.txt:2: expected a token and its tag"):
        labelled(tmp_path, "a.txt", "Ann NNP\nran\n", "tags")


def test_a_supersense_covers_its_expression_up_to_a_gap(tmp_path):
    words = [
        ("Pick", "1:1", "v.motion"),
        ("ice", "2:1", "n.FOOD"),
        ("cream", "2:2", "_"),
        ("up", "1:2", "??"),
    ]
    lines = (
        [str(n), word, *"________", group, "_", "_", sense] for n, (word, group, sense) in enumerate(words, 1)
    )
    content = "".join("\t".join(line) + "\n" for line in lines)
    assert labelled(tmp_path, "a.conllulex", content) == [("Pick", "v.motion"), ("ice cream", "n.FOOD")]
