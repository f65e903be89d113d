"""The report and its page at the benchmark's size: time to make them, and the page's size and speed.

The baselines are a command that only reads the store, and an empty page in the same browser.
"""

import argparse
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

import mcgraph
from benchmarks import synthetic
from benchmarks.harness import seconds

_READ_ONLY = """import mcgraph, sys
with mcgraph.open(sys.argv[1]) as db: db.gold(), [db.results(run.name) for run in db.runs()]"""
_PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
_FILTER = f"""async ([name, value]) => {{
  const control = document.querySelector(`#filters [name=${{name}}]`);
  const start = performance.now();
  control.value = value;
  control.dispatchEvent(new Event("input", {{ bubbles: true }}));
  await {_PAINTED};
  return performance.now() - start;
}}"""
_FILTERS = [
    ("q", "river"),
    ("q", ""),
    ("vs", "run-2"),
    ("sort", "f1"),
    ("error", "step_omission"),
    ("error", ""),
]


def fill_store(location: Path, questions: int, passages: int) -> None:
    gold = synthetic.gold(questions)
    rng = random.Random(0)
    words = [word for chain in gold for word in (chain.question or "").split()]
    with mcgraph.open(location) as db:
        db.load_gold(gold)
        for seed in range(1, synthetic.USUAL_RUNS + 1):
            rollouts = synthetic.rollouts(gold, seed)
            for step in (step for rollout in rollouts for step in rollout.steps or ()):
                step.evidence = [
                    mcgraph.Evidence(id=f"x{rng.getrandbits(32)}", text=" ".join(rng.choices(words, k=100)))
                    for _ in range(passages)
                ] + (step.evidence or [])
            db.load_run(f"run-{seed}", rollouts)


def python_seconds(*arguments: str | Path, repeats: int = 3) -> float:
    command = [sys.executable, *map(str, arguments)]
    return seconds(lambda: subprocess.run(command, check=True, capture_output=True), repeats)


def opening_seconds(page: Page, address: str) -> float:
    start = time.perf_counter()
    page.goto(address)
    page.evaluate(_PAINTED)
    return time.perf_counter() - start


def browse(path: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        print(
            f"an empty page (baseline)      {opening_seconds(browser.new_page(), 'data:text/html,.'):.2f} s"
        )
        page = browser.new_page()
        print(f"page usable after             {opening_seconds(page, path.as_uri()):.2f} s")
        page.get_by_role("link", name="Questions", exact=True).click()
        times = sorted(page.evaluate(_FILTER, change) for change in 3 * _FILTERS)
        print(
            f"filter to paint               median {times[len(times) // 2]:.0f} ms, worst {times[-1]:.0f} ms"
        )
        start = time.perf_counter()
        page.locator("#rows a").first.click()
        page.locator(".diagram .pair").first.wait_for(state="attached")
        print(f"open a question               {time.perf_counter() - start:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=synthetic.USUAL_QUESTIONS)
    parser.add_argument("--passages", type=int, default=0, help="100-word passages added to each search")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        store, page = Path(folder, "bench.db"), Path(folder, "report.html")
        fill_store(store, arguments.questions, arguments.passages)
        report = ("-m", "mcgraph.cli", "report", "--db", store)
        print(f"{arguments.questions:,} questions, {synthetic.USUAL_RUNS} runs")
        print(f"read the store (baseline)     {python_seconds('-c', _READ_ONLY, store):.2f} s")
        print(f"mcgraph report                {python_seconds(*report):.2f} s")
        print(f"mcgraph report --html         {python_seconds(*report, '--html', page, repeats=1):.1f} s")
        print(f"page size                     {page.stat().st_size / 1e6:.1f} MB")
        browse(page)


if __name__ == "__main__":
    main()
