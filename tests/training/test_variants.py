import random
import re
from dataclasses import replace

from helpers import SAMPLE, validation_errors, written

from spacy_arcparse.doc.from_treebank import sentences_to_doc
from spacy_arcparse.files.conllu import read_sentences
from spacy_arcparse.training.layouts import laid_out
from spacy_arcparse.training.variants import Composer
from spacy_arcparse.treebank.editing import followed_by, spaces_after
from spacy_arcparse.treebank.reader import parse_sentence


def test_variants_are_valid_and_of_every_kind(vocab, tmp_path):
    sentences, rng = list(read_sentences(SAMPLE)), random.Random(0)
    runs = [sentences[start : start + 2] for start in range(len(sentences))]
    runs = Composer(runs, rng).compose(3000) + [laid_out(run, rng) for run in runs * 3]
    runs = [[replace(sentence, comments=[]) for sentence in run] for run in runs]
    docs = [sentences_to_doc(vocab, run, exact=False) for run in runs]
    written(docs, tmp_path)
    errors = validation_errors(tmp_path / "out.conllu")
    assert [error for error in errors if not re.search("edeps|METADATA missing", error)] == []
    texts = [doc.text.strip() for doc in docs]
    for is_kind in (str.isupper, str.islower, str.istitle):
        assert any(map(is_kind, texts))
    for part in ("\n- ", "\n2. ", "# ", '" '):
        assert any(part in text for text in texts)


def test_a_word_keeps_its_head_in_every_variant():
    def arcs(sentence):
        forms = ["root"] + [word.form.lower() for word in sentence.words]
        pairs = ((word, forms[int(word.head)]) for word in sentence.words)
        return {(word.form.lower(), word.deprel, head) for word, head in pairs if word.lemma != "_"}

    sentences = list(read_sentences(SAMPLE))
    known = set().union(*map(arcs, sentences))
    composed = Composer([[sentence] for sentence in sentences], random.Random(1)).compose(3000)
    assert set().union(*(arcs(sentence) for run in composed for sentence in run)) <= known


def test_a_variant_has_no_second_tree_since_its_words_may_move():
    sentence = parse_sentence("1\tGo\t_\t_\t_\t_\t0\troot\t_\tClearHead=0|ClearRel=ROOT|A=b", "t")
    runs = Composer([[sentence]], random.Random(0)).compose(100)
    misc = "|".join(word.misc for run in runs for own in run for word in own.words)
    assert ("Clear" in misc, "A=b" in misc) == (False, True)


def test_variants_drop_accents_and_the_spaces_before_marks():
    rows = ["Tôi PRON 2 nsubj", "ngủ VERB 0 root", "が ADP 2 case", ". PUNCT 2 punct"]
    text = "\n".join(
        "{}\t{}\t_\t{}\t_\t_\t{}\t{}\t_\t_".format(number, *row.split())
        for number, row in enumerate(rows, 1)
    )
    run, rng = [parse_sentence(text, "test")], random.Random(0)
    forms = {word.form for [own, *_] in Composer([run], rng).compose(400) for word in own.words}
    assert {"toi", "ngu", "ngủ", "が"} <= forms - {"か"} == forms
    assert {spaces_after(laid_out(run, rng)[0])[2] for _ in range(30)} == {"", " "}


def test_variants_teach_where_a_sentence_does_and_does_not_end():
    def sentence(text):
        row = "{}\t{}\t_\t{}\t_\t_\t{}\t{}\t_\t_"
        rows = (row.format(n, *word.split()) for n, word in enumerate(text.split(", "), 1))
        return parse_sentence("\n".join(rows), "test")

    runs = [
        [sentence("Acme PROPN 3 nsubj, Co. PROPN 1 flat, won VERB 0 root, . PUNCT 3 punct")],
        [sentence("Mr. PROPN 3 nsubj, Li PROPN 1 flat, won VERB 0 root, . PUNCT 3 punct")],
        [sentence("Ask VERB 0 root, Li PROPN 1 obj, . PUNCT 1 punct")],
        [sentence("Sit VERB 0 root, and CCONJ 3 cc, eat VERB 1 conj, . PUNCT 1 punct")],
    ]
    composed = Composer(runs, random.Random(0)).compose(8000)
    texts = {" ".join(word.form for word in run[0].words): run for run in composed}
    assert (len(texts["Ask Co."]), "Ask Mr." in texts) == (2, False)
    assert texts["Sit . . . and eat ."][0].heads == [0, 6, 6, 6, 6, 1, 1]
    lists = (run for run in composed if len(run) > 1 and run[1].words[0].form == "2")
    assert {spaces_after(run[0])[-1] for run in lists} == {" ", "\n"}


def test_sentences_on_lines_of_their_own_are_mostly_shown_as_running_text():
    run = [followed_by(sentence, "\n") for sentence in read_sentences(SAMPLE)][:2]
    rng = random.Random(0)
    ends = [spaces_after(laid_out(run, rng)[0])[-1] for _ in range(40)]
    assert ends.count(" ") > ends.count("\n") > 0
