"""The splitting paper's networks: its encoder, and a plain sequence labeller with four heads."""

import torch
from torch import Tensor, nn

from .blocks import BiLSTM, classifier, sequence_dropout
from .layout import Layout, like_lengths

_CHARACTER_ROWS = 2003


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
        self, words: Tensor, characters: Tensor, spellings: Layout, types: Tensor, layout: Layout
    ) -> Tensor:
        """words [word types, vector width] or their hashes [word types], characters [characters]
        laid out by `spellings`, types [words] -> [words, width]."""
        if isinstance(self.words, nn.Embedding):
            words = words % self.words.num_embeddings
        embedded = self.characters(characters % _CHARACTER_ROWS)
        alike = like_lengths(spellings.lengths, ratio=1.4, slack=4)
        layouts = [Layout(run, characters.device) for run in alike]
        runs = zip(
            embedded.split([sum(run.lengths) for run in layouts]),
            layouts,
            strict=True,
        )
        views = [self.words(words), torch.cat([self._spell(*run) for run in runs])]
        views = [
            nn.functional.dropout1d(view[types], self.dropout, self.training) for view in views
        ]
        states = layout.pad(torch.cat(views, dim=1))
        for lstm in self.lstms:
            states = sequence_dropout(lstm(states, layout), self.dropout, self.training)
        return layout.unpad(states)

    def _spell(self, characters: Tensor, spellings: Layout) -> Tensor:
        """[characters, char width] -> [word types, char width]: each direction's last state."""
        onward, backward = self.speller(spellings.pad(characters), spellings).chunk(2, dim=2)
        last = onward[
            torch.arange(len(onward), device=onward.device), spellings.tensor(spellings.sizes - 1)
        ]
        return torch.cat([last, backward[:, 0]], dim=1)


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
        self.separate = separate
        n_in //= len(n_brackets) if separate else 1
        self.brackets = nn.ModuleList(classifier(n_in, width, n, dropout) for n in n_brackets)
        self.relations = nn.ModuleList(classifier(n_in, width, n, dropout) for n in n_relations)

    def forward(self, words: Tensor) -> list[tuple[Tensor, Tensor]]:
        """[words, n_in] -> for each tree, logits [words, brackets] and [words, relations]."""
        count = len(self.brackets)
        inputs = words.chunk(count, dim=1) if self.separate else [words] * count
        heads = zip(inputs, self.brackets, self.relations, strict=True)
        return [(brackets(part), relations(part)) for part, brackets, relations in heads]
