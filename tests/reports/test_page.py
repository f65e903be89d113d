"""The page in headless Chromium. Every test also fails on a console error or a network request."""

import random
import shutil

import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import mcgraph
from mcgraph import demo
from mcgraph.errors import McgraphWarning
from mcgraph.reports import write_page
from tests.conftest import unavailable
from tests.reports.sources import HOSTILE, Source, demo_source, hostile_source, question, questions, rollout


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        unavailable("chromium isn't on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture(scope="module")
def demo_page(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "demo.html"
    write_page(demo_source(), path, images=[demo.FOLDER])
    return path


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page's file, or the page of a source."""
    context, faults = browser.new_context(viewport={"width": 1280, "height": 900}), []
    context.on("console", lambda message: faults.append(message.text))
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("dialog", lambda dialog: faults.append(dialog.dismiss() or "a dialog opened"))
    context.on(
        "request", lambda request: request.url.startswith(("file:", "data:")) or faults.append(request)
    )

    def open_page(subject, address="", **options):
        if isinstance(subject, Source):
            write_page(subject, tmp_path / "page.html", **options)
            subject = tmp_path / "page.html"
        page = context.new_page()
        page.goto(subject.as_uri() + address)
        return page

    yield open_page
    context.close()
    assert faults == []


def listed_ids(page):
    return page.locator("#rows .id").all_text_contents()


def test_it_opens_with_findings_in_plain_words(visit, demo_page):
    findings = visit(demo_page).locator(".highlights")
    expect(findings).to_contain_text("hasty fails most by skipping a hop")
    expect(findings).to_contain_text("thorough leads hasty on F1, but it could be chance")


def test_a_clear_lead_and_a_weak_group_are_named(visit):
    gold = [question(number, hops=2 + number % 2) for number in range(80)]
    runs = {
        "a": [rollout(n, right=n % 2 == 0) for n in range(80)],
        "b": [rollout(n, right=False) for n in range(80)],
    }
    headlines = visit(Source(gold, runs)).locator(".highlights strong").all_text_contents()
    assert headlines[0] == "a leads b on F1"
    assert "a is weak on “3 hops” questions" in headlines


def test_a_baseline_is_not_ranked_against_its_run(visit):
    runs = {"agent": [rollout(0, right=False), rollout(1)], "oracle": [rollout(0), rollout(1)]}
    page = visit(Source(questions(2), runs), gold_context="oracle")
    expect(page.locator(".highlights strong").first).to_have_text("agent scores 50.0% F1")


def test_gaps_that_chance_explains_are_not_named(tmp_path):
    rng = random.Random(0)
    gold = [question(number, hops=1, batch=number % 12) for number in range(480)]
    runs = {run: [rollout(n, steps=None, right=rng.random() < 0.5) for n in range(480)] for run in "abcd"}
    write_page(Source(gold, runs), tmp_path / "page.html", by="batch")
    assert "is weak on" not in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_an_error_type_lists_the_questions_that_have_it(visit, demo_page):
    page = visit(demo_page)
    page.get_by_role("region", name="Error rates").get_by_role("link", name="Step omission").click()
    expected = [
        result["id"] for result in demo_source().results("hasty") if result["errors"]["step_omission"]
    ]
    expect(page.locator("#rows .id")).to_have_text(expected)


def test_a_cell_lists_its_group_with_the_worst_first(visit):
    gold = [question(0, hops=3), question(1), question(2), question(3)]
    page = visit(Source(gold, {"r": [rollout(0), rollout(1), rollout(2, right=False)]}))
    page.get_by_role("region", name="F1 by hops").get_by_role("link", name="50.0%").click()
    expect(page.locator("#rows .id")).to_have_text(["2", "1"])


def test_search_and_filters_narrow_the_list_and_can_be_cleared(visit, demo_page):
    page = visit(demo_page, "#view=questions")
    page.get_by_role("searchbox").fill("FRANKENSTEIN born")
    assert listed_ids(page) == ["q02"]
    page.locator("[name=status]").select_option("wrong")
    expect(page.locator("#rows")).to_have_text("No question passes these filters.")
    page.get_by_role("link", name="Clear filters").click()
    expect(page.locator("#rows li")).to_have_count(25)


def test_a_long_list_grows_on_demand_and_any_question_opens(visit):
    page = visit(Source(questions(70), {"r": list(map(rollout, range(70)))}), "#view=questions")
    page.get_by_role("button", name="Show more").click()
    page.get_by_role("link", name="Question 69?").click()
    expect(page.locator("#detail h2")).to_have_text("Question 69?")


def test_a_question_joins_matched_steps_and_marks_the_first_failure(visit):
    page = visit(Source([question(0, hops=3)], {"r": [rollout(0, hits=2)]}), "#view=questions&id=0")
    expect(page.locator(".diagram .pair")).to_have_count(2)
    expect(page.locator(".card.first-failure")).to_contain_text(["Hop 3"])
    expect(page.locator(".card.first-failure")).to_contain_text("First failure")


@pytest.mark.parametrize(
    ("depends_on", "lanes"),
    [([[], [1], [1, 2]], [0, 0, 0]), ([[], [], [1, 2]], [0, 1, 0]), ([[], [1], [], [3]], [0, 0, 1, 1])],
)
def test_forks_are_drawn_as_forks_and_chains_as_lines(visit, depends_on, lanes):
    steps = [{"evidence": [f"e{at}"], "depends_on": earlier} for at, earlier in enumerate(depends_on)]
    nodes = visit(Source([question(0, steps=steps)]), "#view=questions&id=0").locator(
        ".node:not(.end) circle"
    )
    expect(nodes).to_have_count(len(lanes))
    places = nodes.evaluate_all("(circles) => circles.map((circle) => circle.getBoundingClientRect().x)")
    assert [sorted(set(places)).index(place) for place in places] == lanes


def test_evidence_and_pictures_come_on_demand(visit, demo_page):
    chain = next(chain for chain in demo.gold() if chain.steps[0].evidence[0].image)
    card = visit(demo_page, f"#view=questions&id={chain.id}").locator(".card").first
    expect(card).to_contain_text(chain.steps[0].subquestion)
    expect(card).not_to_contain_text(chain.steps[0].evidence[0].text)
    card.locator("summary").click()
    expect(card).to_contain_text(chain.steps[0].evidence[0].text)
    assert card.locator("img").evaluate("(image) => image.decode().then(() => image.naturalWidth)") > 0


def test_the_address_keeps_two_runs_against_the_same_gold(visit, demo_page):
    page = visit(demo_page, "#view=questions")
    page.locator("[name=vs]").select_option("thorough")
    page.get_by_role("searchbox").fill("dracula")
    page.locator("#rows a").click()
    colleague = visit(demo_page, "#" + page.url.partition("#")[2])
    expect(colleague.locator(".column-head")).to_have_text(["hasty", "Gold chain", "thorough"])
    expect(colleague.get_by_role("searchbox")).to_have_value("dracula")
    page.go_back()
    expect(page.locator("#detail")).to_be_hidden()


def test_a_stale_address_says_so(visit, demo_page):
    page = visit(demo_page, "#view=questions&run=gone&sort=constructor&error=__proto__&by=x&group=y&id=q99")
    expect(page.locator("#detail h2")).to_have_text("This page has no question q99.")


def test_it_works_by_keyboard(visit, demo_page):
    page = visit(demo_page)
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    for _ in range(8):
        page.keyboard.press("Tab")
    for key, place in (("Enter", "1 of 25"), ("j", "2 of 25"), ("j", "3 of 25"), ("k", "2 of 25")):
        page.keyboard.press(key)
        expect(page.locator("#detail nav span")).to_have_text(place)
    page.keyboard.press("Escape")
    expect(page.locator("#rows a").nth(1)).to_be_focused()


def test_it_follows_the_systems_dark_mode_and_can_be_switched(visit, demo_page):
    page = visit(demo_page)
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).not_to_have_css("background-color", light)
    page.get_by_role("button", name="light and dark").click()
    expect(page.locator("body")).to_have_css("background-color", light)


@pytest.mark.parametrize("address", ["", "#view=questions&vs=thorough", "#view=questions&vs=thorough&id=q02"])
def test_it_fits_a_phone(visit, demo_page, address):
    page = visit(demo_page, address)
    page.set_viewport_size({"width": 360, "height": 700})
    page.reload()
    expect(page.locator(".diagram")).to_have_count(int("id=" in address))
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_users_text_stays_text(visit):
    page = visit(hostile_source(), by="kind", title=HOSTILE)
    page.get_by_role("region", name="F1 by kind").get_by_role("row").last.get_by_role("link").first.click()
    page.locator("#rows a").click()
    page.locator(".card summary").first.click()
    assert page.locator("#detail h2").text_content() == HOSTILE
    expect(page.locator(".card li p")).to_have_text(HOSTILE)
    assert page.locator("img").count() == 0


def test_failed_missing_and_stepless_rollouts_say_so(visit):
    source = Source(questions(3), {"r": [rollout(0, failure="The server was down."), rollout(1, steps=None)]})
    page = visit(source)
    for id, words in (("0", "The server was down."), ("1", "The log has no steps."), ("2", "No rollout")):
        page.evaluate(f"location.hash = 'view=questions&id={id}'")
        expect(page.locator("#detail")).to_contain_text(words)


def test_pictures_come_only_from_the_named_folders(tmp_path):
    (tmp_path / "pictures").mkdir()
    (tmp_path / "pictures/broken.png").write_text("not a picture")
    for name in ("pictures/inside.png", "outside.png"):
        Image.new("RGB", (2000, 1000)).save(tmp_path / name)
    images = ["inside", "broken.png", "../outside.png", str(tmp_path / "outside.png")]
    with pytest.warns(McgraphWarning, match=r"broken\.png"):
        write_page(
            Source([question(0, images=images)]), tmp_path / "page.html", images=[tmp_path / "pictures"]
        )
    assert (tmp_path / "page.html").read_text(encoding="utf-8").count("data:image/webp") == 1


def test_the_real_musique_runs(visit, real_data):
    folder = real_data / "multihop"
    runs = {
        name: mcgraph.read_rollouts(folder / f"musique_recrag/{name}.jsonl")
        for name in ("dag_blind_workers", "react")
    }
    page = visit(Source(mcgraph.read_gold(folder / "musique_gold/dev.json"), runs))
    page.get_by_role("link", name="In 187, a search went out with a placeholder").click()
    page.locator("#rows a").first.click()
    expect(page.locator(".summary .root")).to_contain_text("unresolved reference")
