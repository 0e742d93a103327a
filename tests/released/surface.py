"""All that a program can rely on, as one line a fact. A release stores these lines."""

import argparse
import inspect
import tempfile
from importlib.metadata import distribution

import spacy
from spacy.tokens import Doc, Span, Token
from spacy.tokens.underscore import Underscore

import spacy_arcparse
from spacy_arcparse.cli import _COMMANDS

_WITH_EMPTY_NODE = """\
1\tGo\tgo\tVERB\t_\t_\t0\troot\t0:root\t_
1.1\tgo\tgo\tVERB\t_\t_\t_\t_\t1:conj\t_
"""


def public_surface():
    nlp = spacy_arcparse.load()
    return {*_functions(), *_objects(nlp), *_extensions(), *_registered(nlp), *_commands()}


def _parameters(name, function):
    yield name
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        is_positional = parameter.kind == parameter.POSITIONAL_OR_KEYWORD
        default = "" if parameter.default is parameter.empty else f" = {parameter.default!r}"
        yield f"{name}: {f'{place} ' if is_positional else ''}{parameter.name}{default}"


def _members(name, value, inherited=()):
    for member in set(dir(value)) - set(inherited):
        if not member.startswith("_"):
            yield f"{name}.{member}"
            if inspect.isfunction(method := getattr(type(value), member, None)):
                yield from _parameters(f"{name}.{member}", method)


def _functions():
    for name in spacy_arcparse.__all__:
        value = getattr(spacy_arcparse, name)
        yield from [name] if name == "InputError" else _parameters(name, value)


def _objects(nlp):
    with tempfile.TemporaryDirectory() as folder:
        with open(f"{folder}/a.conllu", "w") as file:
            file.write(_WITH_EMPTY_NODE)
        [doc] = spacy_arcparse.read_conllu(file.name, nlp.vocab)
    graph = doc._.enhanced_graph
    yield from _members("graph", graph)
    yield from _members("edge", graph.edges[0])
    yield from _members("empty node", graph.empty_nodes[0])
    yield from _members("matcher", spacy_arcparse.EnhancedMatcher(nlp.vocab))
    yield from _members("tokenizer", nlp.tokenizer)
    yield from _members("tree", nlp.get_pipe("arc_parser").best_trees(nlp("Go"))[0], dir(tuple))
    yield from _members("clause", spacy_arcparse.clauses(nlp("We go"))[0], dir(tuple))
    nlp.add_pipe("clearnlp_labels")
    for name in nlp.pipe_names[1:]:
        yield from _members(name, nlp.get_pipe(name))


def _extensions():
    for owner, found in (
        (Token, Underscore.token_extensions),
        (Span, Underscore.span_extensions),
        (Doc, Underscore.doc_extensions),
    ):
        for name, (_, _, getter, setter) in found.items():
            yield f"{owner.__name__}._.{name}"
            if setter or not getter:
                yield f"{owner.__name__}._.{name} can be set"


def _registered(nlp):
    for entry in distribution("spacy_arcparse").entry_points:
        kind = entry.group.partition("_")[2]
        if kind == "factories":
            meta = nlp.get_factory_meta(entry.name)
            yield from (f"factory {entry.name}: {key}" for key in meta.default_config)
            yield from (f"factory {entry.name} scores {key}" for key in meta.default_score_weights)
        elif kind != "scripts":
            function = getattr(spacy.registry, kind).get(entry.name)
            yield from _parameters(f"{kind} {entry.name}", function)


def _commands():
    for module in _COMMANDS:
        name = "arcparse " + module.__name__.rpartition(".")[2].replace("_", "-")
        parser = argparse.ArgumentParser(add_help=False)
        module.add_arguments(parser)
        for action in parser._actions:
            for flag in action.option_strings or [action.dest.upper()]:
                yield f"{name} {flag}"
                yield from (f"{name} {flag} {choice}" for choice in action.choices or ())
