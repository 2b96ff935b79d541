from datetime import date

import pytest
from playwright.sync_api import expect
from python_calamine import CalamineWorkbook

from targetscope import Result, Span, Target, TargetscopeError, build_report
from targetscope.formats.native import to_record
from targetscope.formats.writers import write_records

HOSTILE = "</script><img src=x onerror=alert(1)>"


def review(term, opinion, polarity, shop, day, kind="aspect"):
    text = f"😀 The {term} was {opinion}. Bye"
    target = Target(term, 6, 6 + len(term), polarity, 0.9, {polarity: 1.0}, Span(2, len(text) - 4), kind)
    return Result(text, (target,)), {"Shop": shop, "when": day, "email": "private@example.com"}


REVIEWS = [
    *[review("pasta", "delicious", "positive", "Soho", "30 Jan 2024")] * 8,
    *[review("Pasta", "not fresh", "negative", "soho ", "2 Feb 2024")] * 2,
    *[review("waiters", "rude", "negative", "Leeds", "2 Feb 2024")] * 4,
    review("Waiter", "there", "neutral", "Leeds", "unknown"),
    review("kitchen staff", "slow", "negative", "Soho", "3 Feb 2024"),
    review("job", "done well", "positive", "Soho", "3 Feb 2024"),
    review("Jobs", "a genius", "positive", "Soho", "3 Feb 2024", "entity"),
    review(HOSTILE, "=1+1", "negative", HOSTILE, "3 Feb 2024"),
    (Result("Too long", error="too long"), {"Shop": "", "when": ""}),
]


@pytest.fixture(params=["jsonl"])
def results(tmp_path, request):
    records = [to_record(result, row, fields) for row, (result, fields) in enumerate(REVIEWS, 1)]
    write_records(lambda: records, tmp_path / f"results.{request.param}", request.param)
    return tmp_path / f"results.{request.param}"


@pytest.mark.parametrize("results", ["jsonl", "csv", "xlsx", "parquet"], indirect=True)
def test_the_tables(results):
    report = build_report(results, by="shop", date="when", period="month")
    counts = {
        target: rest for target, *rest in report.targets["target", "positive", "neutral", "negative"].rows()
    }
    assert (counts["pasta"], counts["waiters"], counts["job"], counts["Jobs"]) == (
        [8, 0, 2],
        [0, 1, 4],
        [1, 0, 0],
        [1, 0, 0],
    )
    # Wilson's interval for 8 of 10.
    assert report.targets["positive_share", "share_low", "share_high"].row(0) == (0.8, 0.4902, 0.9433)
    assert report.groups.filter(target="pasta")["group", "mentions"].rows() == [("Soho", 10)]
    trend = report.trend.filter(target="pasta")["period", "positive_share"].rows()
    assert trend == [(date(2024, 1, 1), 1.0), (date(2024, 2, 1), 0.0)]
    words = report.words.filter(target="pasta")["polarity", "word"].rows()
    assert words == [("negative", "not fresh"), ("positive", "delicious")]


def test_themes_gather_their_words_and_compounds(results, tmp_path):
    (tmp_path / "themes.txt").write_text("service: Waiter, staff\n")
    targets = build_report(results, themes=tmp_path / "themes.txt").targets
    assert targets.filter(target="service")["mentions"].item() == 6
    with pytest.raises(TargetscopeError, match="two themes"):
        build_report(results, themes={"service": ["waiter"], "people": ["waiters"]})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "town"}, "it has 'Shop'"),
        ({"date": "Shop"}, "not dates"),
        ({"date": "when", "period": "era"}, "period"),
    ],
)
def test_bad_options_name_the_cause(results, options, message):
    with pytest.raises(TargetscopeError, match=message):
        build_report(results, **options)


def test_results_without_targets_make_an_empty_report(page, tmp_path):
    build_report([Result("Nothing")]).save(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("#found")).to_have_text("0 texts")


def test_the_command_writes_a_workbook_of_the_same_tables(results, tmp_path, command):
    arguments = "report", results, "--by", "shop", "--date", "when", "-o", tmp_path / "r.xlsx"
    assert "'unknown'" in command(*arguments).stderr
    book = CalamineWorkbook.from_path(tmp_path / "r.xlsx")
    assert book.sheet_names == ["targets", "groups", "trend", "words"]
    assert book.get_sheet_by_name("targets", load_merged_cells=False).to_python()[1][:7] == [
        "pasta",
        "aspect",
        10,
        10,
        8,
        0,
        2,
    ]
    assert "already exists" in command(*arguments, status=1).stderr


def test_an_analyst_reads_the_page(results, page, tmp_path):
    build_report(results, by="shop", date="when", title=HOSTILE).save(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("#praised td").first).to_have_text("pasta")
    expect(page.locator("#criticised td").first).to_have_text("waiters")
    expect(page.locator("#totals")).to_contain_text("Not analysed, for an error or their language: 1")

    page.locator("#praised").get_by_role("button", name="pasta").click()
    expect(page.locator("#found")).to_have_text("10 texts")
    page.locator("#words").get_by_role("button", name="not fresh").click()
    expect(page.locator("#texts mark")).to_have_text(["Pasta"] * 2)
    expect(page.locator("#texts .scope").first).to_have_text("The Pasta was not fresh.")
    page.locator("#trend .hit").first.click()
    expect(page.locator("#found")).to_have_text("8 texts")

    page.locator("#everything").click()
    page.locator("#groups").get_by_role("button", name="Leeds").click()
    expect(page.locator("#found")).to_have_text("5 texts")
    page.locator("#everything, #filters button").last.click()
    page.locator("#search").fill("ONERROR")
    expect(page.locator("#texts mark")).to_have_text([HOSTILE])
    expect(page.locator("img")).to_have_count(0)
    assert "private@example.com" not in page.evaluate("JSON.stringify([summary, textList])")
