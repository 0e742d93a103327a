import re

import pytest
from helpers import REPOSITORY


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_examples_run(page, model_dir, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (REPOSITORY / page).read_text().replace('"training/demo/model-best"', "MODEL")
    blocks = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {"MODEL": model_dir})
