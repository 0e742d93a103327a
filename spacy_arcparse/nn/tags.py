"""Classifiers of whole tags."""

import torch
from torch import Tensor, nn

from .steps import step


class TagClassifier(nn.Linear):
    def __init__(self, *, n_in: int, n_tags: int) -> None:
        super().__init__(n_in, n_tags)

    @step
    def forward(self, input: Tensor) -> Tensor:
        """[words, n_in] -> logits [words, tags]."""
        return super().forward(input)


class TagPartsClassifier(nn.Module):
    """A tag's logit is the sum of a bias and of its parts', such as NOUN and Case=Dat. So
    treebanks share what they can, and thousands of tags take few weights."""

    members: Tensor

    def __init__(self, *, n_in: int, n_tags: int, n_parts: int, parts: list[list[int]]) -> None:
        """`parts` lists those of each tag."""
        super().__init__()
        self.parts = nn.Linear(n_in, n_parts, bias=False)
        self.bias = nn.Parameter(torch.zeros(n_tags))
        longest = max(map(len, parts), default=0) + 1
        padded = [[*of_tag, *[n_parts] * (longest - len(of_tag))] for of_tag in parts]
        self.register_buffer("members", torch.tensor(padded), persistent=False)  # [tags, longest]

    def forward(self, words: Tensor, among: Tensor | None = None) -> Tensor:
        """words [words, n_in] -> logits [words, tags], of all tags or of those `among` them."""
        tags = slice(None) if among is None else among
        members, bias = self.members[tags], self.bias[tags]
        # Only the parts in use are scored. The padding comes last, and scores zero.
        used, places = members.unique(return_inverse=True)
        by_part = nn.functional.pad(self.parts.weight[used[:-1]] @ words.T, (0, 0, 0, 1))
        return nn.functional.embedding_bag(places, by_part, mode="sum").T + bias
