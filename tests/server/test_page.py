from playwright.sync_api import expect

DROP = """content => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([content], "reviews.csv"));
  document.dispatchEvent(new DragEvent("drop", { dataTransfer, cancelable: true }));
}"""


def test_targets_appear_as_one_types(service, page):
    page.goto(str(service.base_url))
    expect(page.locator("#marked mark")).to_have_text(["pasta▲", "waiter▼"])
    page.locator("#text").fill("😀 <img src=x onerror=alert(1)>. The soup was cold.")
    page.locator("#names").press_sequentially("soup")
    expect(page.locator("#targets td").nth(1)).to_have_text("▼ negative")
    expect(page.locator("#marked mark")).to_have_text(["soup▼"])
    expect(page.locator("img")).to_have_count(0)


def test_a_dropped_file_becomes_a_report(service, page):
    page.goto(str(service.base_url))
    page.get_by_label("Compare by column").fill("shop")
    page.evaluate(DROP, "shop;review\nSoho;The pasta was great.\nLeeds;The waiter was rude.\n")
    report = page.frame_locator("#report")
    expect(report.locator("#praised td").first).to_have_text("pasta", timeout=60_000)
    expect(report.locator("#groups")).to_contain_text("Leeds")
    with page.expect_download() as download:
        page.locator("#download").click()
    assert "Most praised" in download.value.path().read_text()


def test_the_page_asks_for_the_key(serving, page):
    with serving(key="s3cret") as client:
        page.goto(str(client.base_url))
        page.get_by_label("API key").fill("s3cret")
        expect(page.locator("#marked mark")).to_have_count(2)


def test_the_api_reference_works_offline(service, page):
    page.goto(f"{service.base_url}/docs")
    expect(page.get_by_text("/v1/analyze").first).to_be_visible(timeout=30_000)
