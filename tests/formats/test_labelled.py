import csv
import json

import pytest
from python_calamine import CalamineWorkbook

from targetscope import Result, Span, Target, TargetscopeError
from targetscope.formats.corpora import read_any_records, read_examples
from targetscope.formats.native import to_record
from targetscope.formats.writers import write_records

TEXT = "great wine list but rude staff"
TOKENS = TEXT.split()


def tagged(*tags):
    return "".join(f"{token} {tag}\n" for token, tag in zip(TOKENS, tags, strict=True))


def region(start, end, label):
    return {"to_name": "text", "value": {"start": start, "end": end, "labels": [label]}}


FILES = {
    "native.jsonl": json.dumps(
        {
            "text": TEXT,
            "targets": [
                {"start": 6, "end": 15, "polarity": "positive"},
                {"start": 25, "end": 30, "polarity": "Negative"},
            ],
        }
    ),
    "bio.conll": tagged("O", "B-POS", "I-POS", "O", "O", "B-NEG"),
    "bioes.conll": tagged("O", "B-POS", "E-POS", "O", "O", "S-NEG"),
    "bmes.txt": tagged("O", "B-positive", "E-positive", "O", "O", "S-negative").replace("\n", "\r\n"),
    "2014.xml": f"""<sentences><sentence><text>{TEXT}</text><aspectTerms>
        <aspectTerm term="wine list" polarity="positive" from="6" to="15"/>
        <aspectTerm term="staff" polarity="negative" from="24" to="29"/>
        <aspectTerm term="but" polarity="conflict" from="16" to="19"/>
        </aspectTerms></sentence></sentences>""",
    "2016.xml": f"""<Reviews><Review><sentences><sentence><text>{TEXT}</text><Opinions>
        <Opinion target="wine list" polarity="positive" from="6" to="15"/>
        <Opinion target="wine list" polarity="positive" from="6" to="15"/>
        <Opinion target="NULL" polarity="positive" from="0" to="0"/>
        <Opinion target="staff" polarity="negative" from="25" to="30"/>
        </Opinions></sentence></sentences></Review></Reviews>""",
    "aste.txt": f"{TEXT}####[([1, 2], [0], 'POS'), ([5], [4], 'NEG')]",
    "pyabsa.seg": "great $T$ but rude staff\nwine list\nPositive\n"
    "great wine list but rude $T$\nstaff\nNegative\n",
    "pyabsa.atepc": tagged("O -100", "B-ASP Positive", "I-ASP Positive", "O -100", "O -100", "B-ASP -100")
    + "\n"
    + tagged("O -100", "B-ASP -100", "I-ASP -100", "O -100", "O -100", "B-ASP Negative"),
    "doccano.jsonl": json.dumps({"text": TEXT, "label": [[6, 15, "positive"], [25, 32, "negative"]]}),
    "studio.json": json.dumps(
        [
            {
                "data": {"text": TEXT},
                "annotations": [
                    {
                        "result": [
                            region(5, 15, "Positive"),
                            region(15, 16, "Positive"),
                            region(25, 30, "Negative"),
                        ]
                    }
                ],
            }
        ]
    ),
    "sheet.csv": f"Text;Aspect;Sentiment\n{TEXT};Wine List;positive\n{TEXT};staff;NEG\n",
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_example(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name].encode())
    (example,) = read_examples([tmp_path / name])
    assert example.text == TEXT
    assert [(t.start, t.end, t.polarity) for t in example.targets] == [
        (6, 15, "positive"),
        (25, 30, "negative"),
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "a", "targets": []}\n{"text": "a", "targets": [', "a.jsonl:2"),
        ("a.jsonl", '{"text": "ab", "targets": [{"start": 1, "end": 9, "polarity": "x"}]}', ":1: span 1:9"),
        ("a.conll", "good O\nwine X-pos\n", "a.conll:2: 'X-pos' is not a tag"),
        ("a.xml", "<sentences>\n<sentence>\n</sentences>", "a.xml:3"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><sentences>&b;</sentences>', "unreadable XML"),
        ("a.txt", "one two####[([7], [0], 'POS')]", "a.txt:1: a triplet points outside"),
        ("a.csv", "text,target,polarity\nGood soup,wine,positive\n", "row 1: the target 'wine'"),
        ("a.jsonl", "", "holds no labelled texts"),
    ],
)
def test_a_fault_is_reported_with_its_place(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(TargetscopeError, match=message):
        read_examples([tmp_path / name])


def result(text, *terms, confidence=0.9):
    places = [(term, text.rindex(term)) for term in terms]
    scope, shares = Span(0, len(text)), {"negative": 0.95, "positive": 0.05}
    return Result(
        text, tuple(Target(t, s, s + len(t), "negative", confidence, shares, scope) for t, s in places)
    )


RESULTS = [
    result('😀👍🏽 Bad wine list.\r\nWorse 😡 wine,\t"really" _x000D_ \x1b[0m', "wine list", "wine"),
    result("=1+1 @FlyNorth lost it ", "=1+1", "@FlyNorth", confidence=0.4),
    result("Nothing here"),
    result("Nothing here"),
    result(""),
]
RECORDS = [to_record(found, row, {"id": "007", "polarity": "=A1"}) for row, found in enumerate(RESULTS, 1)]


def spans(items):
    return sorted((item.text, [(t.start, t.end, t.polarity) for t in item.targets]) for item in items)


@pytest.mark.parametrize(
    ("name", "to"),
    [(f"out.{to}", to) for to in ("jsonl", "csv", "tsv", "xlsx", "parquet")]
    + [("out.csv.gz", "csv"), ("out.json", "label-studio"), ("out.jsonl", "doccano")],
)
def test_every_writer_reads_back_to_the_same_spans(tmp_path, name, to):
    write_records(lambda: RECORDS, tmp_path / name, to)
    assert spans(read_examples([tmp_path / name])) == spans(RESULTS)
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize("to", ["jsonl", "csv", "xlsx", "parquet"])
def test_result_files_keep_confidences_scopes_and_columns(tmp_path, to):
    write_records(lambda: RECORDS, tmp_path / f"out.{to}", to)
    records = list(read_any_records(tmp_path / f"out.{to}"))
    assert [(record.row, record.targets) for record in records] == [(r.row, r.targets) for r in RECORDS]
    assert all(list(record.fields.values()) == ["007", "=A1"] for record in records)


def test_conll_keeps_the_words_of_each_target(tmp_path):
    write_records(lambda: RECORDS[:1], tmp_path / "out.conll", "conll")
    (example,) = read_examples([tmp_path / "out.conll"])
    assert [example.text[t.start : t.end] for t in example.targets] == ["wine list", "wine"]


def test_exports_for_correction_put_the_least_certain_first_and_doccano_counts_utf16(tmp_path):
    write_records(lambda: RECORDS, tmp_path / "d.jsonl", "doccano")
    write_records(lambda: RECORDS, tmp_path / "s.json", "label-studio")
    lines = list(map(json.loads, (tmp_path / "d.jsonl").read_bytes().splitlines()))
    tasks = json.loads((tmp_path / "s.json").read_bytes())
    assert [line["row"] for line in lines] == [task["data"]["row"] for task in tasks] == [2, 1, 3, 4, 5]
    assert lines[1]["label"][0] == [11, 20, "negative"]
    assert tasks[1]["predictions"][0]["result"][0]["value"]["start"] == 8


def test_no_formula_comes_alive(tmp_path):
    write_records(lambda: RECORDS, tmp_path / "out.csv", "csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert not [cell for row in csv.reader(file) for cell in row if cell.startswith(("=", "@"))]
    write_records(lambda: RECORDS, tmp_path / "out.xlsx", "xlsx")
    cells = (
        CalamineWorkbook.from_path(tmp_path / "out.xlsx")
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )
    assert cells[3][2] == "=1+1"
