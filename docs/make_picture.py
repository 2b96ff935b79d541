"""Redraws report.png from the project's own written reviews, with made-up branches and dates."""

import re
import shutil
from datetime import date, timedelta
from pathlib import Path
from random import Random

import polars
from playwright.sync_api import sync_playwright

import targetscope

DOCS = Path(__file__).parent
files = (DOCS.parent / f"bundled/written/{name}.txt" for name in ("dining", "services", "constructions"))
lines = [line for file in files for line in file.read_text(encoding="utf-8").splitlines()]
random = Random(0)
reviews = polars.DataFrame(
    {
        "text": re.sub(r"[][{}]|\|[-+0]", "", line),
        "branch": random.choice(["Harbour", "Old Town", "Station", "Market"]),
        "day": date(2026, 1, 1) + timedelta(random.randrange(181)),
    }
    for line in lines
)
results = targetscope.load(kind="aspect").analyze_frame(reviews)
themes = {"service": ["waiter", "waitress", "server", "staff"]}
report = targetscope.build_report(results, by="branch", date="day", period="month", themes=themes)
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1200, "height": 900})
    page.set_content(report.html())
    page.locator("#praised").get_by_role("button", name="service", exact=True).click()
    page.screenshot(
        path=DOCS / "report.png", full_page=True, clip={"x": 0, "y": 0, "width": 1200, "height": 960}
    )
