"""`wug lexicon report` in Chromium. `CHROMIUM` names the browser if it is not on the path."""

import json
import os
import shutil
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

WUG = os.path.abspath(shutil.which(os.environ["WUG"]) or os.environ["WUG"])
MARKUP = '</script><!-- <img src=x onerror="document.title=1"> &amp; the <b>blick</b> barked'
ODD_WORD = "<i>c++(</i>"
MANY = [f"zo{first}{second}p" for first in "bdfgklmn" for second in "aeioubdfgklmnrs"]


@pytest.fixture(scope="module")
def wug(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")

    def run(*arguments):
        command = [WUG, *arguments, "--lexicon", "words.lex", "--json"]
        return json.loads(subprocess.check_output(command, cwd=folder))

    (folder / "text").write_text("".join(f"We cooked the {word} in butter.\n" for word in MANY))
    run("read", "text")
    run("learn", "wampimuk", "She played the Wampimuk at the café.", "Tune your wampimuk.")
    run("learn", "blick", MARKUP)
    run("teach", ODD_WORD, "kettle")
    run.words = run("lexicon", "report")["words"]
    run.address = (folder / "words.html").as_uri()
    return run


@pytest.fixture(scope="module")
def browser():
    path = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    assert path, "install Chromium, or name it in CHROMIUM"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser, wug):
    """The report, which must log no error and ask for no other file."""
    page = browser.new_page(offline=True)
    events = []
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", lambda error: events.append(error.message))
    page.goto(wug.address)
    yield page
    page.close()
    assert events == [wug.address]


def test_the_commonest_word_is_first_with_the_commands_guesses(page, wug):
    first = page.locator("article").first
    expect(first.locator("h2")).to_have_text("wampimuk")
    guesses = wug("lexicon", "show", "wampimuk")["guesses"][:5]
    expect(first.locator(".chip bdi")).to_have_text([guess["word"] for guess in guesses])
    expect(first.locator(".sentence:visible")).to_have_count(1)
    first.get_by_text("1 more sentence").click()
    assert sorted(first.locator("mark:visible").all_inner_texts()) == ["Wampimuk", "wampimuk"]


def test_every_word_can_be_reached_and_ordered(page, wug):
    expect(page.locator("article")).to_have_count(100)
    page.get_by_role("button", name="Show more").click()
    expect(page.locator("article")).to_have_count(wug.words)
    expect(page.get_by_role("button")).to_be_hidden()

    page.get_by_label("Order").select_option("Least sure")
    shown = page.locator("meter").evaluate_all("meters => meters.map(meter => meter.value)")
    assert shown == sorted(shown) and shown[0] < shown[-1]
    page.get_by_label("Least sentences").fill("2")
    expect(page.locator("h2")).to_have_text(["wampimuk"])


def test_search_finds_words_and_sentences_by_keyboard(page, wug):
    page.keyboard.press("Tab")
    page.keyboard.type("CAFE.")
    expect(page.locator("h2")).to_have_text(["wampimuk"])
    expect(page.get_by_role("status")).to_have_text(f"1 of {wug.words} words")
    page.get_by_label("Search").fill(MANY[-1])
    expect(page.locator("h2").first).to_have_text(MANY[-1])


def test_a_search_made_after_scrolling_shows_its_first_result(page):
    page.mouse.wheel(0, 4000)
    page.wait_for_function("scrollY > 3000")
    page.get_by_label("Search").fill("butter")
    first = page.locator("h2").first
    expect(first).to_be_in_viewport()
    search = page.locator("search").bounding_box()
    assert first.bounding_box()["y"] >= search["y"] + search["height"]


def test_it_names_each_sentences_file_and_the_way_to_correct_a_word(page):
    expect(page.locator("header")).to_contain_text("wug teach WORD MEANING --lexicon words.lex")
    page.get_by_label("Search").fill(MANY[0])
    expect(page.locator("cite").first).to_have_text("text")


def test_users_text_stays_text(page):
    page.get_by_label("Search").fill("blick")
    expect(page.locator(".sentence").first).to_have_text(MARKUP)
    expect(page.locator("main :is(img, b, script)")).to_have_count(0)
    page.get_by_label("Search").fill(ODD_WORD)
    expect(page.locator("h2").first).to_have_text(ODD_WORD)
    expect(page.locator("article").first).to_contain_text("Taught to mean kettle")
    assert page.title() == "Learned words"


def test_it_fits_a_phone(page):
    page.set_viewport_size({"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
