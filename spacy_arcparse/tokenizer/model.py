"""All that the tokenizer learns from a treebank, and the form in which it is stored.

Before learning, the treebank is made to look like real text. Tokens that part inside a run of
letters become one multiword token, since no cut can lie there. A treebank with a space before every
mark, as Vietnamese-VTB has, is learned as people would space it.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

from spacy.tokens import Doc

from ..doc.words import normalize
from ..lang.facts import Pieces
from ..ranker import Ranker
from ..treebank.spacing import natural_gaps
from .affixes import AffixSplitter
from .conventions import MARKS
from .cutting import Cutter, GoldChunk, is_junction
from .expansions import Expansions
from .gold_tokens import GoldToken, fused_tokens, gold_tokens
from .grammar import Grammar
from .joining import GoldSyllables, Joiner
from .vocabulary import Vocabulary
from .word_classes import WordClasses

# Each part of the treebank is learned with the vocabulary of the others, so that the models see
# about as many unknown words as new text has.
_FOLDS = 8
# If more than this share of commas and full stops follow a space, the spacing is not natural.
_MOST_SPACED_STOPS = 0.9
_Text = list[GoldToken]


@dataclass
class TokenModel:
    vocabulary: Vocabulary
    cutter: Cutter
    expansions: Expansions  # of the multiword tokens that were seen
    grammar: Grammar  # for those that a rule forms
    affixes: AffixSplitter  # for the others
    joiner: Joiner
    fused: dict[str, list[list[str]]]  # one character for two words; see `fused_tokens`

    @classmethod
    def learn(
        cls, docs: Sequence[Doc], language: str, abbreviations: dict[str, str]
    ) -> "TokenModel":
        """Learn from a treebank's Docs. Without any, only the conventions apply."""
        texts = [list(_cuttable(list(map(_normalized, gold_tokens(doc))))) for doc in docs]
        if _has_spaced_marks(texts):
            texts = list(map(_spaced_naturally, texts))
        size = len(texts) // _FOLDS + 1
        parts = [texts[start : start + size] for start in range(0, len(texts), size)]
        folds = [
            (_vocabulary([text for other in parts if other is not part for text in other]), part)
            for part in parts
        ]
        cutter = Cutter(vocabulary := _vocabulary(texts), language, abbreviations)
        cutter.learn(
            (known, Counter(chunk for text in part for chunk in _chunks(text, cutter)))
            for known, part in folds
        )
        grammar = Grammar.learn(language, _readings(texts))
        # Where the grammar takes clitics off, no affixes are learned.
        unruled = [] if grammar.has_clitics else folds
        affixes = AffixSplitter.learn(
            [(known, _readings(part)) for known, part in unruled], language
        )
        joiner = Joiner.learn([(known, list(map(_syllables, part))) for known, part in folds])
        expansions = Expansions.learn(texts, language)
        return cls(vocabulary, cutter, expansions, grammar, affixes, joiner, fused_tokens(docs))

    def contractions(self) -> Iterator[tuple[str, Pieces]]:
        """The multiword tokens in the grammar's table and in the treebank, with their words."""
        yield from self.grammar.contractions.items()
        for token, readings in self.expansions.readings.items():
            yield from ((token, tuple(reading.split("\t"))) for reading in readings if reading)

    def to_dict(self) -> dict[str, Any]:
        return {
            "vocabulary": dict(self.vocabulary),
            "abbreviations": self.cutter.abbreviations,
            "cuts": self.cutter.model.weights,
            "overruled": self.cutter.overruled,
            "even_links": self.cutter.even_links,
            "expansions": self.expansions.readings,
            "contexts": self.expansions.by_context.weights,
            "classes": self.expansions.classes.forms,
            "dictionary": self.affixes.language,
            "grammar": self.grammar.rules,
            "fused": self.fused,
            "prefixes": list(map(list, self.affixes.prefixes)),
            "suffixes": list(map(list, self.affixes.suffixes)),
            "affixes": self.affixes.model.weights,
            "joined_kinds": self.joiner.kinds,
            "joins": self.joiner.model.weights,
        }

    @classmethod
    def from_dict(cls, stored: dict[str, Any], language: str) -> "TokenModel":
        if "grammar" not in stored:  # format 2, whose treebank had no say on the marks
            overruled = [*stored["overruled"], *MARKS]
            lacking = {"classes": {}, "dictionary": "", "grammar": [], "fused": {}}
            stored = stored | lacking | {"overruled": overruled}
        # "dictionary" holds a language's code, or "" if the model was learned without one.
        classes = WordClasses(stored["dictionary"], stored["classes"])
        return cls(
            vocabulary := Vocabulary(stored["vocabulary"]),
            Cutter(
                vocabulary,
                language,
                stored["abbreviations"],
                Ranker(stored["cuts"]),
                stored["overruled"],
                stored["even_links"],
            ),
            Expansions.stored(stored["expansions"], stored["contexts"], classes),
            Grammar(stored["dictionary"], stored["grammar"]),
            AffixSplitter(
                stored["prefixes"],
                stored["suffixes"],
                Ranker(stored["affixes"]),
                stored["dictionary"],
            ),
            Joiner(stored["joined_kinds"], Ranker(stored["joins"])),
            stored["fused"],
        )


def _normalized(token: GoldToken) -> GoldToken:
    surface = normalize("".join(token.pieces))
    return token._replace(pieces=(surface,), forms=tuple(map(normalize, token.forms)))


def _cuttable(text: _Text) -> Iterator[GoldToken]:
    """Merge tokens that part inside a run of letters, as `do` and `n't` do, into one."""
    pending = None
    for token in text:
        if pending and not pending.ends_chunk and not _can_part(pending.pieces[0], token.pieces[0]):
            is_typo = (pending.pieces[0] + token.pieces[0]).isalpha()  # a missing space, if rare
            pieces = (pending.pieces[0] + token.pieces[0],)
            token = GoldToken(
                pieces, pending.forms + token.forms, token.ends_chunk, is_typo, pending.upos
            )
        elif pending:
            yield pending
        pending = token
    if pending:
        yield pending


def _has_spaced_marks(texts: Sequence[_Text]) -> bool:
    """Whether the treebank has a space before nearly every mark, which no real text has."""
    pairs = (pair for text in texts for pair in pairwise(text))
    spaced = [before.ends_chunk for before, token in pairs if token.forms in ((",",), (".",))]
    return sum(spaced) > _MOST_SPACED_STOPS * len(spaced)


def _spaced_naturally(text: _Text) -> _Text:
    gaps = natural_gaps([token.pieces[0] for token in text])
    ends = [token.ends_chunk and gap for token, gap in zip(text, gaps[:-1], strict=False)] + [True]
    return [token._replace(ends_chunk=end) for token, end in zip(text, ends, strict=False)]


def _can_part(left: str, right: str) -> bool:
    return is_junction(left[-1] + right[0], 1)


def _vocabulary(texts: Sequence[_Text]) -> Vocabulary:
    return Vocabulary.of(form for text in texts for token in text for form in token.forms)


def _chunks(text: _Text, cutter: Cutter) -> Iterator[GoldChunk]:
    chunks: list[list[str]] = [[]]
    for token in text:
        first, *others = token.pieces[0].split()
        chunks[-1].append(first)
        chunks += [[syllable] for syllable in others]
        if token.ends_chunk:
            chunks.append([])
    for tokens, following in zip(chunks, chunks[1:], strict=False):
        chunk = "".join(tokens)
        ahead = cutter.lookahead(chunk, "".join(following))
        yield GoldChunk(chunk, ahead, frozenset(accumulate(map(len, tokens))))


def _readings(texts: Sequence[_Text]) -> set[tuple[str, Pieces]]:
    return {
        (token.pieces[0].lower(), tuple(form.lower() for form in token.forms))
        for text in texts
        for token in text
        if not token.is_typo
    }


def _syllables(text: _Text) -> GoldSyllables:
    by_token = [token.pieces[0].split() for token in text]
    joins = [place + 1 < len(parts) for parts in by_token for place in range(len(parts))]
    return [syllable for parts in by_token for syllable in parts], joins[:-1]
