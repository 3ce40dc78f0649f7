"""The page in headless Chromium, opened as a file."""

import re
import shutil
from contextlib import contextmanager

import pytest

from checks.recompute import report_pages as pages
from checks.support import csv_text, descriptor_of
from recompute.report import write_report

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not on PATH")

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PHONE = {"width": 360, "height": 740}
HOSTILE = "</script></svg>\"'><img src=x onerror=alert(1)>{{7*7}}]]>\x1b\u202e"
VISIBLE = HOSTILE.replace("\x1b\u202e", r"\x1b\u202e")
LOWEST_CONTRAST = """selector => {
  const light = colour => colour.match(/[\\d.]+/g).slice(0, 3).map(c => c / 255)
    .map(c => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4)
    .reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
  const paper = light(getComputedStyle(document.body).backgroundColor);
  const inks = [...document.querySelectorAll(selector)]
    .map(e => light(getComputedStyle(e)[e instanceof SVGElement ? "fill" : "color"]));
  return [paper, inks.length && Math.min(...inks.map(ink => Math.max(ink / paper, paper / ink)))];
}"""
OPEN_EVERY_NUMBER = """() => {
  const buttons = new Map([...document.querySelectorAll("[data-figure]")].map(b => [b.dataset.figure, b]));
  return [...buttons.keys()].map(place => {
    show(figures[place]);
    return [figures[place].name, document.getElementById("evidence-body").textContent];
  });
}"""


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@contextmanager
def visiting(browser, file, fragment="", **options):
    """Fails if the page logs anything, throws, opens an alert or asks for anything but itself."""
    page, trouble = browser.new_page(offline=True, **options), []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda happening: trouble.append(str(happening)))
    page.on("request", lambda request: request.url.startswith(file.as_uri()) or trouble.append(request.url))
    page.goto(file.as_uri() + fragment)
    yield page
    page.close()
    assert trouble == []


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    claims = "figure,printed,where\ns.flip_rate,99%,Abstract\ns.items,12,Methods\n"
    return pages.report(pages.replay(tmp_path_factory.mktemp("small"), claims=claims)).file


def overflow(page, selector=":root"):
    return page.locator(selector).evaluate("e => e.scrollWidth - e.clientWidth")


def test_the_shipped_report(browser, shipped, tmp_path):
    file = tmp_path / "report.html"
    assert write_report(shipped, file).exit_code == 0
    assert file.stat().st_size < 5_000_000
    assert not re.search(r'could not be made|"problem":', file.read_text(encoding="utf-8"))
    with visiting(browser, file, viewport=PHONE) as page:
        assert overflow(page) == 0
        for study in shipped.names():
            assert page.locator(f"#study-{study} [role=img][aria-label] > svg").count(), study
        page.locator("#study-jev_near_cut button", has_text="145 of 783").first.click()
        evidence = page.locator("dialog").inner_text()
        for words in ("confirmed printed 145 of 783", "seed 20260921", "The first 8 of 783", "is_flip::int"):
            assert words in evidence
        page.keyboard.press("Escape")
        # A closed dialog costs no layout, which keeps a thousand openings quick.
        page.evaluate("() => { document.getElementById('evidence').showModal = () => {}; }")
        for name, text in page.evaluate(OPEN_EVERY_NUMBER):
            assert re.search("Recomputed.*As printed.*Rows behind it.*SQL", text, re.DOTALL), name
            assert "[object" not in text, name


def test_the_keyboard_alone_reaches_opens_and_leaves_a_number(browser, small):
    with visiting(browser, small) as page:
        focused = page.locator(":focus")
        for _ in range(40):
            page.keyboard.press("Tab")
            if focused.evaluate("e => e.matches('.study .numbers button')"):
                break
        assert focused.inner_text() == "12"
        for key in ("ArrowDown", "ArrowDown"):
            page.keyboard.press(key)
        rate = focused.inner_text()
        assert focused.evaluate("e => getComputedStyle(e).outlineStyle") == "solid"
        page.keyboard.press("Enter")
        assert page.get_by_role("dialog", name="s.flip_rate[cut=0.50,rule=gt]").is_visible()
        assert "differs printed 99%" in page.locator("dialog").inner_text()
        assert re.search(r"\d+ unanswered: no probability", page.locator("dialog").inner_text())
        page.keyboard.press("Escape")
        assert (page.locator("dialog").is_visible(), focused.inner_text()) == (False, rate)
        page.keyboard.press("Tab")
        assert focused.inner_text() == "The numbers in this plot"


def test_the_address_of_an_open_number_opens_it_again(browser, small):
    with visiting(browser, small) as page:
        page.locator(".difference button").click()
        fragment = page.evaluate("() => location.hash")
    with visiting(browser, small, fragment) as page:
        assert page.locator("dialog h2").inner_text() == "s.flip_rate[cut=0.50,rule=gt]"


def test_nothing_overflows_a_phone_and_plots_stay_legible(browser, small):
    with visiting(browser, small, viewport=PHONE) as page:
        page.locator("details").evaluate_all("all => all.forEach(details => details.open = true)")
        assert overflow(page) == 0
        heights = page.locator("svg text").evaluate_all(
            "all => all.map(e => e.getBoundingClientRect()).filter(r => r.width).map(r => r.height)"
        )
        assert min(heights) >= 10
        page.locator(".difference button").click()
        assert overflow(page, "dialog") == 0


@pytest.mark.parametrize(
    ("scheme", "media", "is_dark"), [("light", "screen", False), ("dark", "screen", True), ("dark", "print", False)]
)
def test_text_and_marks_stand_out_in_light_dark_and_print(browser, small, scheme, media, is_dark):
    with visiting(browser, small, color_scheme=scheme) as page:
        page.emulate_media(media=media)
        paper, text = page.evaluate(LOWEST_CONTRAST, "p, a, td, button, strong, .badge, svg text")
        _, marks = page.evaluate(LOWEST_CONTRAST, "svg path[transform]:not([fill='#ffffff'])")
        assert (paper < 0.2) == is_dark
        assert text >= 4.5
        assert marks >= 3


def test_print_unfolds_the_digests_and_cuts_off_no_table(browser, small):
    with visiting(browser, small, viewport={"width": 670, "height": 1000}) as page:
        digest = page.locator(".digests code").first
        assert not digest.is_visible()
        page.emulate_media(media="print")
        page.evaluate("() => dispatchEvent(new Event('beforeprint'))")
        assert digest.is_visible()
        assert overflow(page) == 0
        assert page.pdf().startswith(b"%PDF")


def test_tables_and_plots_need_no_script(browser, small):
    with visiting(browser, small, java_script_enabled=False) as page:
        assert page.locator(".study table").first.is_visible()
        assert page.locator(".study svg").first.is_visible()


def hostile_grading(root):
    claims = csv_text([("figure", "printed", "where", "missing"), ("", HOSTILE, HOSTILE, HOSTILE)])
    pages.grading(root, graders=(HOSTILE, "__proto__"), kinds=(HOSTILE, "constructor"), title=HOSTILE, claims=claims)
    with descriptor_of(root) as descriptor:
        descriptor["title"] = HOSTILE + "\ud800"
        descriptor["resources"][0]["sources"] = [{"title": HOSTILE, "path": "javascript:alert(1)"}, 3]
    return root


@pytest.mark.parametrize(
    "write",
    [
        hostile_grading,
        lambda root: pages.scores(root, systems=(HOSTILE, "toString"), tasks=(HOSTILE,)),
        lambda root: pages.decisions(root, **{"models.csv": csv_text([("model", "title"), ("m", HOSTILE)])}),
    ],
    ids=["grading", "scores", "decisions"],
)
def test_hostile_text_stays_text(browser, tmp_path, write):
    with visiting(browser, pages.report(write(tmp_path)).file, viewport=PHONE) as page:
        assert VISIBLE in page.locator("main").inner_text()
        assert any(text.startswith("</script></svg>") for text in page.locator("svg text").all_text_contents())
        assert overflow(page) == 0
        assert page.evaluate(OPEN_EVERY_NUMBER)
        assert (page.locator("img, a:not([href^='#'])").count(), page.locator("script").count()) == (0, 2)
        assert not re.search("[\x1b\u202e]", page.content())
