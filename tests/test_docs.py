"""The manual's examples must run, and its links must lead somewhere.

These tests also run in an install without PyTorch, and so use no helpers.
"""

import re
from pathlib import Path

import pytest

from spacy_arcparse.pretrained.catalogue import NAMES, describe

REPOSITORY = Path(__file__).parent.parent
PAGES = [
    REPOSITORY / "README.md",
    *sorted(REPOSITORY.glob("docs/*.md")),
    *sorted(REPOSITORY.glob("spacy_arcparse/pretrained/*.md")),
]
# By a word in a page's examples, the module that they need and that a plain install lacks.
OPTIONAL_MODULES = {"en_core_web_sm": "en_core_web_sm", "Corpus(": "pyarrow"}


def examples(page):
    return "\n".join(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL))


def fetches_a_transformer(code):
    """Whether the code loads, or gives to a pipe, a shipped pipeline that needs a download."""
    names = re.findall(r'(?:spacy_arcparse\.load\(|"pretrained": )"(\w+)"', code)
    return any(name in NAMES and describe(name).download for name in names)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "code",
    [
        pytest.param(
            code, id=page.name, marks=[pytest.mark.hub] if fetches_a_transformer(code) else []
        )
        for page in PAGES
        if (code := examples(page))
    ],
)
def test_the_examples_run_and_print_what_their_comments_show(code, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for word, module in OPTIONAL_MODULES.items():
        if word in code:
            pytest.importorskip(module)
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"^# (.*)", code, re.MULTILINE)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("spacy_arcparse.load()", False),
        ('spacy_arcparse.load("de")', False),
        ('spacy_arcparse.load("adapted")', False),
        ('spacy_arcparse.load("de_accurate")', True),
        ('spacy_arcparse.load("ja")', True),
        ('nlp.add_pipe("arc_parser", config={"pretrained": "en_accurate"})', True),
    ],
)
def test_only_examples_with_a_transformer_count_as_downloads(code, expected):
    assert fetches_a_transformer(code) == expected


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
