"""What the package does to a program that has it installed."""

import ast
import re
import subprocess
import sys
from importlib.metadata import packages_distributions, requires

import pytest
from helpers import REPOSITORY, SAMPLE

import spacy_arcparse

# spacy-transformers' entry points are its own affair, and take seconds.
_ONLY_OUR_ENTRY_POINTS = """
import catalogue, sys
found = catalogue.Registry._get_entry_points
catalogue.Registry._get_entry_points = lambda registry: [
    entry for entry in found(registry) if "spacy_transformers" not in entry.value
]
"""


def run(program):
    command = [sys.executable, "-c", _ONLY_OUR_ENTRY_POINTS + program, SAMPLE]
    return subprocess.check_output(command, text=True).strip()


def test_a_program_that_uses_none_of_our_names_gets_nothing_of_ours():
    program = """
import spacy
spacy.blank("en")
spacy.tokens.Token.set_extension("form", default="mine")
print([name for name in sys.modules if name.startswith(("spacy_arcparse", "onnx"))])
"""
    assert run(program) == "['spacy_arcparse_factories']"


@pytest.mark.parametrize("imports", ["spacy, spacy_arcparse", "spacy_arcparse, spacy"])
def test_docs_need_no_torch_and_an_import_registers_the_extensions(imports):
    program = f"""
sys.modules["torch"] = None
import {imports}
vocab = spacy.blank("en").vocab
assert spacy.tokens.Token.has_extension("enhanced_heads")
doc = next(spacy_arcparse.read_conllu(sys.argv[1], vocab))
matcher = spacy_arcparse.EnhancedMatcher(vocab)
matcher.add("root", [[dict(RIGHT_ID="word", RIGHT_ATTRS=dict(DEP="root"))]])
spacy_arcparse.render(doc), spacy_arcparse.to_token_lists(doc)
print(len(matcher(doc)))
"""
    assert run(program) == "1"


_WITHOUT_THE_EXTRA = """
sys.modules.update(dict.fromkeys(["torch", "transformers", "spacy_transformers", "numba", "onnx"]))
import gc, pickle, spacy, spacy_arcparse, tempfile
from spacy_arcparse.cli import main
"""


def test_parsing_needs_nothing_of_the_train_extra_and_leaves_the_collector_alone():
    program = """
nlp = spacy.blank("en")
for name in ("treebank_tagger", "arc_parser", "eud_tree_splitter", "clearnlp_labels"):
    nlp.add_pipe(name)
with tempfile.TemporaryDirectory() as folder:
    nlp.to_disk(folder)
    nlp = pickle.loads(pickle.dumps(spacy.load(folder)))
gc.disable = gc.freeze = None
doc = nlp.make_doc("She saw a dog.")
doc[0]._.fixed_dep = "obj"
trees = nlp.get_pipe("arc_parser").best_trees(doc, k=3)
print(len(trees), trees[0].deps[0], nlp("She saw a dog.")[3].dep_)
"""
    assert run(_WITHOUT_THE_EXTRA + program) == "3 obj dobj"


def test_what_needs_the_train_extra_says_so_in_one_line(tmp_path):
    older = REPOSITORY / "tests/released/e45c0df/fast/pipeline"
    program = f"""
sample, new, older = sys.argv[1], {str(tmp_path / "new")!r}, {str(older)!r}
for command in (
    ["adapt", sample, new],
    ["train", older + "/config.cfg", "--output", new],
    ["compress", "en", new],
    ["export", older],
    ["parse", sample, "--model", older],
):
    try:
        main(command)
    except SystemExit as stop:
        print(stop.code)
eisner = dict(components=dict(arc_parser=dict(decoder="eisner")))
nlp = spacy_arcparse.load(config=eisner)
for work in (nlp.resume_training, lambda: nlp("Go.")):
    try:
        work()
    except ValueError as error:
        print(error)
"""
    lines = run(_WITHOUT_THE_EXTRA + program).splitlines()
    assert [line.endswith(": install spacy_arcparse[train]") for line in lines] == [True] * 7
    assert not list(tmp_path.iterdir())


def test_we_import_no_pytorch_to_parse_where_it_is_installed():
    program = """
import spacy_arcparse
spacy_arcparse.load()("She saw a dog.")
print({"nn", "export", "training"} & {name.partition("spacy_arcparse.")[2] for name in sys.modules})
"""
    assert run(program) == "set()"


def test_telemetry_is_off_before_onnx_runtime_is_imported():
    program = """
import os
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
seen = []
sys.addaudithook(
    lambda event, details: event == "import" and details[0] == "onnxruntime"
    and seen.append(os.environ.get("ORT_DISABLE_TELEMETRY"))
)
import spacy_arcparse.encoders.fast
print(seen[0])
"""
    assert run(program) == "1"


def test_dir_lists_the_public_names():
    assert {name for name in dir(spacy_arcparse) if name[0] != "_"} == set(spacy_arcparse.__all__)


def test_all_that_is_imported_is_declared():
    def normalized(name):
        return re.split(r"[^\w-]", name)[0].lower().replace("_", "-")

    imported = set()
    for path in (REPOSITORY / "spacy_arcparse").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    declared = set(map(normalized, requires("spacy_arcparse")))
    distributions = packages_distributions()
    for module in imported - sys.stdlib_module_names:
        assert declared & set(map(normalized, distributions[module])), module
