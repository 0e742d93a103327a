"""Inputs that are unusual only in their size or their extras lose nothing and stay small."""

import json
import random
import string
import tracemalloc

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from spacy_arcparse import load, read_conllu
from spacy_arcparse.caches import LONGEST_WORD, WordCache


@pytest.fixture(scope="module")
def english():
    return load()


@pytest.mark.parametrize("language", ["en", "de"])
def test_memory_grows_no_faster_than_a_long_word(language):
    nlp = load(language)
    nlp("Los geht es.")
    word = "".join(random.Random(0).choices(string.ascii_lowercase, k=50_000))
    tracemalloc.start()
    try:
        doc = nlp(f"Das ist {word} hier.")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert doc[2].text == word and peak < 50e6


def test_a_cache_keeps_no_long_key():
    cache = WordCache(len, size=10)
    assert (cache["a"], cache["a" * (LONGEST_WORD + 1)]) == (1, LONGEST_WORD + 1)
    assert list(cache) == ["a"]


def test_entities_reach_every_output(arcparse, tmp_path):
    nlp = load()
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "PERSON", "pattern": "Ada Lee"}])
    nlp.to_disk(model := tmp_path / "model")
    for suffix in ("conllu", "jsonl", "spacy", "parquet"):
        output, back = tmp_path / f"out.{suffix}", tmp_path / f"back-{suffix}.conllu"
        arcparse("parse", "--text", "We met Ada Lee.", "--model", model, "--output", output)
        assert arcparse("convert", output, back).code == 0
        [doc] = read_conllu(back, nlp.vocab)
        assert [(span.text, span.label_) for span in doc.ents] == [("Ada Lee", "PERSON")]
    [entity] = json.loads((tmp_path / "out.jsonl").read_text())["sentences"][0]["entities"]
    assert (entity["start"], entity["end"], entity["label"]) == (7, 14, "PERSON")


def test_words_after_an_empty_document_belong_to_their_own(arcparse, tmp_path):
    word = "1\tGo\tgo\tVERB\t_\t_\t0\troot\t_\t_\n\n"
    (path := tmp_path / "in.conllu").write_text(f"# newdoc id = a\n# newdoc id = b\n{word}")
    arcparse("convert", path, output := tmp_path / "out.jsonl")
    records = list(map(json.loads, output.read_text().splitlines()))
    assert [record["id"] for record in records if record["sentences"]] == ["b"]


def test_fields_that_nest_without_end_are_a_plain_comment(arcparse, tmp_path):
    comments = f"# newdoc id = a\n# fields = {'[' * 5000}\n"
    (path := tmp_path / "in.conllu").write_text(f"{comments}1\tGo\t_\t_\t_\t_\t0\troot\t_\t_\n\n")
    assert arcparse("convert", path, tmp_path / "out.jsonl").code == 0


def test_a_decomposed_accent_stays_on_its_word():
    doc = load("pt")("Fui a\u0300 praia.")
    assert "\u0300" not in [token.text for token in doc] and doc.text == "Fui a\u0300 praia."


def test_a_docs_stray_blocks_harm_no_neighbour(english):
    """`as_doc` copies the entries of the whole Doc, and `from_docs` moves them onto the others."""
    whole = english("Ada sings and dances. Bob wants to leave. The dog that barked slept.")
    other = english("Eve sold ovens and fans.")
    first, second, third = (span.as_doc(copy_user_data=True) for span in whole.sents)

    def edges(doc):
        return [[label for _, label in token._.enhanced_heads] for token in doc]

    for parts in ([first, other], [other, third, other], [third, second, first], [second, second]):
        assert edges(Doc.from_docs(parts)) == [own for part in parts for own in edges(part)]


def test_a_stored_doc_is_small_and_keeps_its_confidences(english):
    docs = list(english.pipe(["Ada wanted to sell the ovens that Bob had made in May."] * 20))
    stored = DocBin(docs=docs, store_user_data=True)
    assert sum(map(len, stored.user_data)) < 200 * sum(map(len, docs))
    again = next(
        DocBin(store_user_data=True).from_bytes(stored.to_bytes()).get_docs(spacy.blank("en").vocab)
    )
    assert [own.confidence for own in again._.enhanced_graph.edges] == [
        own.confidence for own in docs[0]._.enhanced_graph.edges
    ]
