"""Cutting a fast encoder's table down to the wordpieces that its languages use."""

import json
from collections.abc import Collection, Mapping

from spacy.language import Language

from ..encoders.inputs import clip
from ..encoders.look_up import spellings_and_hints
from ..encoders.pieces import plain_tokenizer
from ..runtime.network import network_of


def keep_wordpieces(nlp: Language, forms: Mapping[str, Collection[str]]) -> None:
    """Keep only the wordpieces that the `forms` of each language need, and their single letters.

    Those forms are cut into the same pieces as before, and any other form into the pieces that are
    left. Only a unigram model, such as XLM-R's, can do without some of its pieces, so other tables
    stay whole. A table that an earlier run has cut stays as it is, since that run has read other
    words.
    """
    encoder = nlp.get_pipe("tok2vec").model
    network = network_of(encoder)
    if not (serialized := network.cfg.get("tokenizer")):
        return
    settings = json.loads(serialized)
    if (model := settings["model"])["type"] != "Unigram" or _is_cut(settings):
        return
    spelled: set[str] = set()
    for language, own in forms.items():
        is_respelled = encoder.attrs["config"].get("dictionary")
        spelled.update(spellings_and_hints(list(own), language)[0] if is_respelled else own)
    words = [" " + clip(form) for form in spelled]
    used = plain_tokenizer(serialized).encode(words, is_pretokenized=True, add_special_tokens=False)
    letters = {*"".join(words), "▁"}
    single = (number for number, (piece, _) in enumerate(model["vocab"]) if piece in letters)
    kept = sorted({*range(model["unk_id"] + 1), *used.ids, *single})
    model["vocab"] = [model["vocab"][number] for number in kept]
    settings |= {"added_tokens": [], "post_processor": None}
    weights = network.weights()
    network.cfg["tokenizer"] = json.dumps(settings, ensure_ascii=False, separators=(",", ":"))
    network.build(**network.sizes | {"table_rows": len(kept)})
    network.set_weights(weights | {"table": weights["table"][kept]})


def _is_cut(settings: dict) -> bool:
    """Whether `keep_wordpieces` has cut this tokenizer. It empties the added tokens, among which a
    published tokenizer lists its piece for unknown words."""
    return not settings["added_tokens"]
