"""The concordance page in a real browser. These tests skip where Chromium is not on the PATH.

A script is appended to the page. It acts as a reader would, and leaves what it saw in the page,
which the browser then prints.
"""

import json
import os
import re
import shutil
import subprocess
from urllib.parse import unquote

import pytest

from spacy_arcparse.cli import main

BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
pytestmark = pytest.mark.skipif(BROWSER is None, reason="Chromium is not installed")

MARKUP = '"></small></script><img/src=""onerror="document.title=1">'
LONG = " ".join(["padding"] * 40)
# The text before the verb, the verb, the text after it, and the document's fields.
LINES = [
    ("a zebra", "sells", "cafe\u0301", {"genre": "news", "score": 1.5}),
    (f"{LONG} big apes", "buy", f"bread {LONG}", {"genre": "mail", "score": 1.25}),
    ("some mice", "take", MARKUP, {"genre": MARKUP, MARKUP: "x"}),
    ("את הספר", "קנה", "אתמול", {"genre": "news", "score": -10}),
]
OBSERVE = """
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const verbs = () => all("summary mark").filter(own => own.offsetParent).map(own => own.textContent);
const sorted = name => (all("button").find(own => own.textContent === name).click(), verbs());
const filtered = text => {
  Object.assign(all("input")[0], {value: text}).dispatchEvent(new Event("input"));
  return [verbs(), all("output")[0].textContent];
};
const box = element => element.getBoundingClientRect().toJSON();
const opened = all("details")[1], seen = {
  lines: all("summary").map(line => ({
    line: box(line),
    before: box(all('[data-column="0"]', line)[0]),
    match: box(all("mark", line)[0]),
    field: box(all("small", line)[0]),
  })),
  heading: box(all("header > button")[0]),
  sorted: ["match", "match", "before", "score", "score", "after"].map(sorted),
  filtered: ["MAIL", "caf\\u00e9", "zebra sells", "<img", "news1.5", ""].map(filtered),
};
opened.addEventListener("toggle", () => {
  const word = all(".marked", opened)[0], root = document.documentElement;
  Object.assign(seen, {
    word: box(word),
    hover: word.firstChild.textContent,
    drawing: box(opened.lastChild),
    window: [root.clientWidth, root.scrollWidth],
    title: document.title,
    images: all("img").length,
    text: all("main")[0].textContent,
  });
  document.body.dataset.seen = encodeURIComponent(JSON.stringify(seen));
});
opened.firstChild.click();
"""


def conllu_of(number, before, verb, after, fields):
    root = len(before.split()) + 1
    rows = [f"# newdoc id = d{number}", f"# fields = {json.dumps(fields)}", f"# sent_id = {number}"]
    for word, form in enumerate(f"{before} {verb} {after}".split(), 1):
        cells = "VERB _ Tense=Pres 0 root" if word == root else f"X _ _ {root} dep"
        rows.append("\t".join([str(word), form, form.upper(), *cells.split(), "_", "_"]))
    return "\n".join(rows) + "\n\n"


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    folder = tmp_path_factory.mktemp("browser")
    corpus, page = folder / "corpus.conllu", folder / "page.html"
    corpus.write_text("".join(conllu_of(at, *line) for at, line in enumerate(LINES)), "utf-8")
    main(["search", "{upos:VERB}", str(corpus), "--output", str(page)])
    page.write_text(f"{page.read_text('utf-8')}<script>{{{OBSERVE}}}</script>", "utf-8")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    command = [
        BROWSER,
        *(["--no-sandbox"] if is_root else []),  # Chromium's sandbox does not start for root
        *("--headless", "--disable-gpu", "--no-first-run", f"--user-data-dir={folder / 'profile'}"),
        *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
        "--host-resolver-rules=MAP * ~NOTFOUND",
        *("--window-size=1400,900", "--virtual-time-budget=2000", "--dump-dom", page.as_uri()),
    ]
    printed = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120)
    found = re.search('<body data-seen="([^"]*)"', printed.stdout)
    assert found, printed.stderr
    return json.loads(unquote(found[1]))


def test_a_click_on_a_heading_sorts_and_a_second_click_reverses(seen):
    assert seen["sorted"] == [
        ["buy", "sells", "take", "קנה"],
        ["קנה", "take", "sells", "buy"],
        ["buy", "take", "sells", "קנה"],  # by the word next to the match
        ["קנה", "buy", "sells", "take"],  # as numbers, and a blank is last both ways
        ["sells", "buy", "קנה", "take"],
        ["take", "buy", "sells", "קנה"],
    ]


def test_the_filter_looks_at_the_text_and_at_each_field(seen):
    assert seen["filtered"] == [
        [["buy"], "1 shown"],
        [["sells"], "1 shown"],
        [["sells"], "1 shown"],
        [["take"], "1 shown"],
        [[], "0 shown"],
        [seen["sorted"][-1], ""],
    ]


def test_the_matches_stand_in_one_column_and_no_context_wraps(seen):
    *lines, hebrew = seen["lines"]
    for own in lines:
        assert own["match"]["left"] == pytest.approx(lines[0]["match"]["left"], abs=1)
        assert own["before"]["right"] == pytest.approx(own["match"]["left"], abs=1)
    assert hebrew["before"]["left"] == pytest.approx(hebrew["match"]["right"], abs=1)
    for own in seen["lines"]:
        assert own["line"]["height"] < 2 * own["match"]["height"]
        assert own["field"]["left"] == pytest.approx(seen["heading"]["left"], abs=1)
    window_width, page_width = seen["window"]
    assert page_width == window_width


def test_a_wide_drawing_opens_at_the_marked_word(seen):
    assert seen["drawing"]["left"] < seen["word"]["left"] < seen["word"]["right"]
    assert seen["word"]["right"] < seen["drawing"]["right"] <= seen["window"][0]
    assert seen["hover"] == "BUY\nTense=Pres"


def test_markup_in_words_and_fields_stays_text(seen):
    assert (seen["title"], seen["images"]) == ("{upos:VERB}", 0)
    assert f"some mice take {MARKUP}" in seen["text"]
