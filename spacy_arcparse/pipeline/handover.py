"""What the parser hands to the splitter beside the Docs.

It spares the splitter reading the sentences, trees and confidences back from the Docs, and checking
them again. It travels with the batch's cached vectors, and is used only if the Docs are still as
the parser left them.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Indices
from ..doc.tokens import Tokens
from ..doc.trees import Trees

PARSED = "parsed"  # the key of a ParsedBatch in `Encoded.handed_over`


class ParsedBatch(NamedTuple):
    trees: Trees
    confidences: NDArray[np.float64]  # [words]: the chance that both head and label are right
    # The Docs after the parser: their `Tokens.syntax`, and the sizes of their `user_data`.
    syntax: Indices
    n_entries: list[int]

    def is_true_of(self, tokens: Tokens) -> bool:
        """Whether the Docs still have the parser's trees, and as many entries in `user_data`."""
        is_same_size = [len(doc.user_data) for doc in tokens.docs] == self.n_entries
        return is_same_size and tokens.syntax.tobytes() == self.syntax.tobytes()
