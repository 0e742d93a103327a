"""The tagger's loss."""

from collections.abc import Iterable

import torch
from torch import Tensor

from ...arrays import MASKED
from ...pipeline.head import Encoded
from ...pipeline.tagger.choosing import Group, disagreeing, score_tags
from ...pipeline.tagger.tags import Columns


def tag_loss(batch: Encoded, groups: Iterable[Group], tags: Columns) -> Tensor:
    """Minus the log probability of the tags that agree with the gold columns."""
    loss = batch.vectors.new_zeros(())
    for group in groups:
        logits, offered = score_tags(batch, group.rows, group.among, tags)
        is_wrong = torch.from_numpy(disagreeing(group.known, offered)).to(logits.device)
        agreeing = logits.masked_fill(is_wrong, MASKED)
        # The log of the agreeing tags' total probability is found by way of any one of them, since
        # logsumexp is ten times as slow on masked logits.
        one = agreeing.argmax(dim=1, keepdim=True)
        loss = loss + (agreeing.log_softmax(dim=1) - logits.log_softmax(dim=1)).gather(1, one).sum()
    return loss
