"""Classifiers that choose a word's whole tag, which joins its UPOS, XPOS and features."""

import torch
from torch import Tensor, nn

from .blocks import rows_of


class TagClassifier(nn.Linear):
    def __init__(self, *, n_in: int, n_tags: int) -> None:
        super().__init__(n_in, n_tags)

    def score_tags(self, words: Tensor) -> Tensor:
        """[words, n_in] -> logits [words, tags]."""
        return self(words)


class TagPartsClassifier(nn.Module):
    """A classifier in which a tag's logit is a bias plus the logits of its parts, such as NOUN and
    Case=Dat. So treebanks share what they can, and thousands of tags take few weights."""

    members: Tensor

    def __init__(self, *, n_in: int, n_tags: int, n_parts: int, parts: list[list[int]]) -> None:
        """`parts` lists the indices of each tag's parts."""
        super().__init__()
        self.parts = nn.Linear(n_in, n_parts, bias=False)
        self.bias = nn.Parameter(torch.zeros(n_tags))
        longest = max(map(len, parts), default=0) + 1
        padded = [[*of_tag, *[n_parts] * (longest - len(of_tag))] for of_tag in parts]
        members = torch.tensor(padded, dtype=torch.int32)  # [tags, longest]
        self.register_buffer("members", members, persistent=False)

    def score_tags(self, words: Tensor) -> Tensor:
        """[words, n_in] -> logits [words, tags].

        In prediction the parts' weights are summed for each tag first, since ONNX Runtime computes
        that sum only once, when it opens the model.
        """
        if self.training:
            return self.score_some_tags(words, slice(None))
        by_part = torch.cat([self.parts.weight, torch.zeros_like(self.parts.weight[:1])])
        return nn.functional.linear(words, rows_of(by_part, self.members).sum(dim=1), self.bias)

    def score_some_tags(self, words: Tensor, among: Tensor | slice) -> Tensor:
        """[words, n_in] -> logits [words, chosen tags], for only the tags that `among` selects.

        A network with the tags of several treebanks scores one treebank's in this way.
        """
        members, bias = self.members[among], self.bias[among]
        # Only the parts in use are scored. The padding comes last, and scores zero.
        used, places = members.unique(return_inverse=True)
        by_part = nn.functional.pad(self.parts.weight[used[:-1]] @ words.T, (0, 0, 0, 1))
        return nn.functional.embedding_bag(places, by_part, mode="sum").T + bias
