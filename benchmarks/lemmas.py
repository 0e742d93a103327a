"""Put each inflected verb and noun of LemmInflect's list in a plain sentence, and check its lemma.

It needs `pip install --no-deps lemminflect`, whose list no shipped pipeline was trained on.
"""

import argparse
import csv
import gzip
import json
from collections import Counter, defaultdict
from importlib.metadata import distribution

from spacy_arcparse.jobs.pipelines import load_pipeline

# By word class, a sentence for each column of inflections.
SENTENCES = {
    "noun": ["The {} were there."],
    "verb": ["She {} it.", "She has {} it.", "She is {} it.", "She often {} it."],
}


def inflected_forms() -> dict[tuple[str, str], set[str]]:
    """By sentence and form, the lemmas that the list allows."""
    path = distribution("lemminflect").locate_file("lemminflect/resources/infl_lu.csv.gz")
    lemmas = defaultdict(set)
    with gzip.open(str(path), "rt", encoding="utf-8") as file:
        for lemma, word_class, *columns in csv.reader(file):
            for sentence, column in zip(SENTENCES.get(word_class, ()), columns, strict=False):
                for form in column.split("/"):
                    if form != lemma and form.isalpha() and form.islower():
                        lemmas[sentence, form].add(lemma)
    return lemmas


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    nlp, lemmas = load_pipeline(parser.parse_args().model), inflected_forms()
    right: Counter[str] = Counter()
    docs = nlp.pipe(sentence.format(form) for sentence, form in lemmas)
    for ((sentence, form), allowed), doc in zip(lemmas.items(), docs, strict=True):
        right[sentence] += any(word.text == form and word.lemma_ in allowed for word in doc)
    totals = Counter(sentence for sentence, _ in lemmas)
    shares = {sentence: round(100 * right[sentence] / totals[sentence], 2) for sentence in totals}
    overall = round(100 * right.total() / totals.total(), 2)
    print(json.dumps(shares | {"all": overall, "forms": totals.total()}))


if __name__ == "__main__":
    main()
