"""Makes docs/images/report.png, the README's picture of the page, from the demo data.

Run `python docs/screenshot.py`. It needs the dev extra, and chromium on PATH.
"""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import mcgraph
from mcgraph import demo
from mcgraph.reports import write_page

PICTURE = Path(__file__).parent / "images" / "report.png"
VIEW = "#view=questions&run=hasty&status=wrong&id=q17"
WIDTH = 1280


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = Path(folder, "report.html")
        with mcgraph.open(Path(folder, "demo.db")) as db:
            db.load_gold(demo.gold())
            for name, rollouts in demo.runs().items():
                db.load_run(name, rollouts)
            write_page(db, path, title="demo", images=[demo.FOLDER])
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": 800}, device_scale_factor=1.5)
        page.goto(path.as_uri() + VIEW)
        page.locator(".pair").first.wait_for(state="attached")
        bottom = page.locator("#detail").evaluate("(detail) => detail.getBoundingClientRect().bottom")
        page.screenshot(
            path=PICTURE, full_page=True, clip={"x": 0, "y": 0, "width": WIDTH, "height": bottom + 10}
        )
    print(f"Wrote {PICTURE}")


if __name__ == "__main__":
    main()
