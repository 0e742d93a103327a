"""The networks of *Splitting EUD graphs into trees* (Anderson and Gómez-Rodríguez 2021): its
encoder, and a plain sequence labeller with classifiers for each of the four trees."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from ..runtime.layout import Padding
from .blocks import BiLSTM, classifier, pad, sequence_dropout, unpad

_CHARACTER_ROWS = 2003  # a character's row is its code point modulo this prime
# Words are padded together while none is longer than the shortest times the ratio, plus the slack.
_LENGTH_RATIO, _LENGTH_SLACK = 1.4, 4


class CharWordEncoders(nn.ModuleList):
    """Independent encoders, whose outputs stand side by side."""

    def __init__(self, *, copies: int, **settings: Any) -> None:
        super().__init__(CharWordEncoder(**settings) for _ in range(copies))

    def read(self, *inputs: Any) -> Tensor:
        return torch.cat([encoder(*inputs) for encoder in self], dim=1)


class CharWordEncoder(nn.Module):
    """Static word vectors and a character BiLSTM, under a word BiLSTM."""

    def __init__(
        self,
        *,
        vector_width: int,
        word_width: int,
        word_rows: int,
        char_width: int,
        width: int,
        depth: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.dropout = dropout
        # Without static vectors, words are hashed into a table that is learned.
        self.words = (
            nn.Linear(vector_width, word_width, bias=False)
            if vector_width
            else nn.Embedding(word_rows, word_width)
        )
        if not vector_width:
            nn.init.normal_(self.words.weight, std=0.02)
        self.characters = nn.Embedding(_CHARACTER_ROWS, char_width)
        self.speller = BiLSTM(n_in=char_width, n_out=char_width)
        inputs = [word_width + char_width] + [width] * (depth - 1)
        self.lstms = nn.ModuleList(BiLSTM(n_in=n_in, n_out=width) for n_in in inputs)

    def forward(
        self, words: Tensor, characters: Tensor, lengths: Tensor, types: Tensor, padding: Padding
    ) -> Tensor:
        """Read words in context, giving [words, width].

        The distinct forms come as `words`, which are static vectors [forms, vector width] or hashes
        [forms], and as their `characters` end to end, with `lengths` [forms]. `types` [words] is
        the index of each word's form.
        """
        if isinstance(self.words, nn.Embedding):
            words = words % self.words.num_embeddings
        spellings = self.characters(characters % _CHARACTER_ROWS).split(lengths.tolist())
        spelled = torch.cat([self._spell(run) for run in _of_like_lengths(spellings)])
        views = [
            nn.functional.dropout1d(view[types], self.dropout, self.training)
            for view in (self.words(words), spelled)
        ]
        states = pad(torch.cat(views, dim=1), padding)
        for lstm in self.lstms:
            states = sequence_dropout(lstm(states, padding.lengths), self.dropout * self.training)
        return unpad(states, padding)

    def _spell(self, spellings: list[Tensor]) -> Tensor:
        """Each [characters, char width] -> [words, char width]: each direction's last state."""
        padded = nn.utils.rnn.pad_sequence(spellings, batch_first=True)
        lengths = torch.tensor(list(map(len, spellings)), device=padded.device)
        onward, backward = self.speller(padded, lengths).chunk(2, dim=2)
        last = onward[torch.arange(len(onward), device=onward.device), lengths - 1]
        return torch.cat([last, backward[:, 0]], dim=1)


def _of_like_lengths(spellings: Sequence[Tensor]) -> Iterator[list[Tensor]]:
    """Group spellings, which come shortest first, so that little is wasted on padding."""
    run: list[Tensor] = []
    for spelling in spellings:
        if run and len(spelling) > len(run[0]) * _LENGTH_RATIO + _LENGTH_SLACK:
            yield run
            run = []
        run.append(spelling)
    yield run


class PlainLabeller(nn.Module):
    """A bracket tag and a relation for each tree, from the word's vector alone."""

    def __init__(
        self,
        *,
        n_in: int,
        n_brackets: list[int],
        n_relations: list[int],
        width: int,
        dropout: float,
        separate: bool,
    ) -> None:
        super().__init__()
        n_in //= len(n_brackets) if separate else 1
        self.separate, self.n_in = separate, n_in
        self.brackets = nn.ModuleList(classifier(n_in, width, n, dropout) for n in n_brackets)
        self.relations = nn.ModuleList(classifier(n_in, width, n, dropout) for n in n_relations)

    def score_trees(self, words: Tensor) -> tuple[Tensor, ...]:
        """[words, n_in] -> each tree's logits in turn: [words, brackets], [words, relations]."""
        inputs = words.split(self.n_in, dim=1) if self.separate else [words] * len(self.brackets)
        heads = zip(inputs, self.brackets, self.relations, strict=True)
        return tuple(layer(part) for part, *layers in heads for layer in layers)
