"""docs/api.md must describe the code as it is. Its examples are run by test_docs.py.

Each name has a `###` heading there. Under it stand its signature in a `py` block, and tables whose
first column has the arguments, fields, settings or extensions.
"""

import ast
import dataclasses
import inspect
import re
from pathlib import Path

import pytest
import spacy
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens.underscore import Underscore

import spacy_arcparse
import spacy_arcparse_factories
from spacy_arcparse.doc.graph import EmptyNode, EnhancedGraph
from spacy_arcparse.eud.graph import Edge
from spacy_arcparse.meaning.clauses import Clause
from spacy_arcparse.meaning.triples import Triple
from spacy_arcparse.pipeline.parser.results import ScoredTree
from spacy_arcparse.pretrained.catalogue import Pipeline

PAGE = (Path(__file__).parent.parent / "docs" / "api.md").read_text("utf-8")
SECTIONS = {
    heading.replace("\\", ""): text
    for heading, text in re.findall(r"^### (.*)\n((?s:.*?))(?=^##|\Z)", PAGE, re.MULTILINE)
}
EXPORTED = {name: getattr(spacy_arcparse, name) for name in spacy_arcparse.__all__}
RECORDS = {
    record.__name__: record
    for record in (Clause, Edge, EmptyNode, EnhancedGraph, Pipeline, ScoredTree, Triple)
}
FACTORIES = re.findall(r'Language.factory\(\s*"(\w+)"', inspect.getsource(spacy_arcparse_factories))
# These have no underscore because other modules of the package call them. Users need none of them.
INTERNAL_METHODS = {
    *("at", "hits"),
    *("extend_labels", "follow", "narrow", "take_weights", "widen"),
    *("boundary_probabilities", "known_words", "learn_lemmas", "learn_shortcuts"),
}


@pytest.fixture(scope="module")
def owners():
    """By its name on the page, each function and class."""
    nlp = spacy.blank("pl")  # no weights are shipped for Polish, so none are loaded
    return EXPORTED | RECORDS | {name: type(nlp.create_pipe(name)) for name in FACTORIES}


def rows(text, first_header):
    """The cells of each row in the tables whose first column has this header."""
    tables = re.findall(rf"^\| {first_header} \|.*\n.*\n((?:\|.*\n)+)", text, re.MULTILINE)
    return [line.strip("| ").split(" | ") for table in tables for line in table.splitlines()]


def names_in(cell):
    return re.findall(r"`([\w.]+)`", cell)


def first_column(text, header):
    return [name for row in rows(text, header) for name in names_in(row[0])]


def normalized(parameters):
    return ast.unparse(ast.parse(f"def function{parameters}: pass"))


def plain_signature(function):
    """The signature as the page writes it: without `self`, and without types."""
    parameters = inspect.signature(function).parameters.values()
    return inspect.Signature(
        [own.replace(annotation=own.empty) for own in parameters if own.name != "self"]
    )


def public_methods(owner):
    """The public methods, except those of a pipe that spaCy's own pages describe."""
    methods = {name for name, _ in inspect.getmembers(owner, inspect.isfunction)}
    if issubclass(owner, TrainablePipe):
        methods -= set(dir(TrainablePipe))
    return {name for name in methods if name[0] != "_" or name == "__call__"} - INTERNAL_METHODS


def public_fields(record):
    if issubclass(record, tuple):
        return list(record._fields)
    if dataclasses.is_dataclass(record):
        stored = [field.name for field in dataclasses.fields(record)]
    else:
        stored = list(vars(record([], [])))
    computed = [name for name, value in vars(record).items() if isinstance(value, property)]
    return [name for name in stored + computed if name[0] != "_"]


def test_every_name_and_public_method_has_a_section_and_nothing_else_has(owners):
    expected = {*owners, "Token extensions", "Doc and Span extensions"}
    for name, owner in owners.items():
        if inspect.isclass(owner):
            expected |= {f"{name}.{method}" for method in public_methods(owner)}
        if name in FACTORIES:
            parameters = inspect.signature(owner.initialize).parameters
            if set(parameters) - {"self", "get_examples", "nlp"}:
                expected.add(f"{name}.initialize")
    expected.add("arc_parser.add_label")  # spaCy's method, which only this pipe implements
    assert set(SECTIONS) == expected


def test_the_overview_links_to_every_name(owners):
    overview = PAGE.partition("\n## ")[0]
    assert [name for name in owners if f"[`{name}`](#{name.lower()})" not in overview] == []


@pytest.mark.parametrize(
    "name", [name for name in SECTIONS if "." in name or name in EXPORTED.keys() - {"InputError"}]
)
def test_signatures_are_the_real_ones_and_each_argument_is_explained(name, owners):
    owner, _, method = name.partition(".")
    signature = plain_signature(getattr(owners[owner], method) if method else owners[owner])
    shown, text = re.match(r"\n```py\n(.*?)\n```(.*)", SECTIONS[name], re.DOTALL).groups()
    prefix = name if method else f"spacy_arcparse.{name}"
    assert shown.startswith(f"{prefix}(")
    assert normalized(shown.removeprefix(prefix)) == normalized(signature)
    if listed := first_column(text, "Argument"):
        assert listed == list(signature.parameters)
    else:
        assert set(signature.parameters) <= set(names_in(text))


@pytest.mark.parametrize("name", RECORDS)
def test_records_have_the_listed_fields(name):
    assert first_column(SECTIONS[name], "Field") == public_fields(RECORDS[name])


@pytest.mark.parametrize("name", FACTORIES)
def test_pipes_have_the_listed_settings_and_defaults(name):
    def as_shown(value):
        is_registered = isinstance(value, dict)
        return value.get("@architectures", value.get("@scorers")) if is_registered else value

    listed = {
        setting.strip("`"): ast.literal_eval(default.strip("`"))
        for setting, default, _ in rows(SECTIONS[name], "Setting")
    }
    defaults = Language.get_factory_meta(name).default_config
    assert listed == {setting: as_shown(value) for setting, value in defaults.items()}


def test_the_listed_extensions_are_the_registered_ones():
    registered = {}
    for owner in ("token", "span", "doc"):
        for name, (_, _, getter, setter) in getattr(Underscore, f"{owner}_extensions").items():
            function = getattr(getter, "func", getter)  # a partial has no module of its own
            if function and function.__module__.startswith("spacy_arcparse."):
                registered[f"{owner}._.{name}"] = "yes" if setter else "no"
    listed = {name: row[2] for row in rows(PAGE, "Extension") for name in names_in(row[0])}
    assert listed == registered
