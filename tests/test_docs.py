"""These also run in an install without PyTorch, and so use no helpers."""

import re
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parent.parent
PAGES = [
    REPOSITORY / "README.md",
    *sorted(REPOSITORY.glob("docs/*.md")),
    *sorted(REPOSITORY.glob("spacy_arcparse/pretrained/*.md")),
]
FETCHES_A_TRANSFORMER = re.compile(r'spacy_arcparse\.load\("')


def examples(page):
    return "\n".join(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "code",
    [
        pytest.param(
            code, id=page.name, marks=[pytest.mark.hub] * bool(FETCHES_A_TRANSFORMER.search(code))
        )
        for page in PAGES
        if (code := examples(page))
    ],
)
def test_the_examples_run_and_print_what_their_comments_show(code, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    if "en_core_web_sm" in code:
        pytest.importorskip("en_core_web_sm")
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"^# (.*)", code, re.MULTILINE)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
