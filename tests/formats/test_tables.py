import gzip
import json

import polars
import pytest
import xlsxwriter

from targetscope import TargetscopeError
from targetscope.formats.tables import Row, TableOptions, open_table

ROWS = [
    Row("The café’s crème brûlée was great, really", {"id": "007", "shop": "Soho"}),
    Row('They said "no"; the waiter\nwas rude', {"id": "008", "shop": ""}),
]
RECORDS = [{"id": row.fields["id"], "review": row.text, "shop": row.fields["shop"]} for row in ROWS]


def delimited(separator=",", end="\n"):
    lines = [["id", "review", "shop"], *(record.values() for record in RECORDS)]
    quoted = [[f'"{c.replace(chr(34), 2 * chr(34))}"' if " " in c else c for c in line] for line in lines]
    return "".join(separator.join(line) + end for line in quoted)


def read(path, content=None, **options):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    with open_table(path, TableOptions(**options)) as rows:
        return list(rows)


SAVED = {
    "clean.csv": delimited(),
    "semicolons.CSV": delimited(";", "\r\n"),
    "typed.csv": delimited(", "),
    "declared.csv": "sep=|\n" + delimited("|"),
    "marked.csv": delimited().encode("utf-8-sig"),
    "windows.csv": delimited().encode("cp1252"),
    "unicode.txt": delimited("\t", "\r\n").encode("utf-16"),
    "titled.csv": "Reviews in May,,\n,,\n" + delimited(",", "\n,,\n\n"),
    "packed.tsv.gz": gzip.compress(delimited("\t").encode()),
    "list.json": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"count": 2, "data": RECORDS}),
    "lines.jsonl": "\n\n".join(map(json.dumps, RECORDS)),
}


@pytest.mark.parametrize("name", SAVED)
def test_however_it_was_saved_the_rows_are_the_same(tmp_path, name):
    assert read(tmp_path / name, SAVED[name]) == ROWS


def test_parquet(tmp_path):
    polars.DataFrame(RECORDS).write_parquet(tmp_path / "r.parquet")
    assert read(tmp_path / "r.parquet") == ROWS


def test_a_workbook_with_a_title_and_a_second_sheet(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "r.xlsx") as book:
        book.add_worksheet("Notes").write(0, 0, "Exported in May")
        sheet = book.add_worksheet("Reviews")
        for line, cells in enumerate([["Reviews"], [], list(RECORDS[0]), *(r.values() for r in RECORDS)]):
            sheet.write_row(line, 0, cells)
    assert read(tmp_path / "r.xlsx", sheet="Reviews") == ROWS
    with pytest.raises(TargetscopeError, match="Notes, Reviews"):
        read(tmp_path / "r.xlsx")


def test_an_unclear_text_column_lists_the_candidates(tmp_path):
    content = "id,pros,cons\n1,The food is very good,The room is too loud\n"
    with pytest.raises(TargetscopeError, match="--text-column: 'pros', 'cons'"):
        read(tmp_path / "r.csv", content)
    assert read(tmp_path / "r.csv", text_column="CONS")[0].text == "The room is too loud"


def test_a_first_row_of_data_is_not_lost_as_a_header(tmp_path):
    with pytest.raises(TargetscopeError, match="--no-header"):
        read(tmp_path / "r.csv", "1,The food is very good\n2,The room is too loud\n")
    assert len(read(tmp_path / "r.csv", header=False)) == 2


def test_a_bad_row_fails_alone_and_keeps_its_content(tmp_path):
    rows = read(tmp_path / "r.csv", 'id,text\n1,"never closed\n2,a,b\n3,fine\n4,fine\n')
    assert [(row.text, bool(row.error)) for row in rows[:3]] == [
        ('"never closed', False),
        ("2,a,b", True),
        ("fine", False),
    ]
    rows = read(tmp_path / "r.jsonl", '{"text": "a"}\n{"text": \n{"text": ["b"]}\n{"text": null}\n')
    assert [bool(row.error) for row in rows] == [False, True, True, False]


@pytest.mark.parametrize("name", ["r.xlsx", "r.parquet", "r.csv.gz", "r.json", "r.csv", "r.pdf"])
def test_a_broken_file_is_named(tmp_path, name):
    with pytest.raises(TargetscopeError, match=name):
        read(tmp_path / name, b"\x00\x81\x00\x00\xdc\xff\x00" * 9)
