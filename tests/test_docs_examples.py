import re

import pytest
from helpers import REPOSITORY


@pytest.mark.parametrize(
    "page", ["README.md", "docs/python.md", "docs/words.md", "docs/other-pipelines.md"]
)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = "\n".join(re.findall(r"```python\n(.*?)```", (REPOSITORY / page).read_text(), re.DOTALL))
    assert code
    if "en_core_web_sm" in code:
        pytest.importorskip("en_core_web_sm")
    exec(code, {})
