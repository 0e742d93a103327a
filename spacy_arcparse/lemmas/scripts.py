"""Edit scripts: how a form turns into its lemma, at its front, inside it and at its end.

The script from `gekocht` to `kochen` changes the front and the end, and that from `Dächer` to
`Dach` the inside and the end. A script holds only the letters that change, so it fits other words.
"""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

_LEAST_STEM = 2  # characters that a script must leave as they are


class Script(NamedTuple):
    """Each part of the form, and what the lemma has in its place."""

    front: str = ""
    new_front: str = ""
    inside: str = ""
    new_inside: str = ""
    end: str = ""
    new_end: str = ""
    undoubles: bool = False  # the letter before the end, as from `stopped` to `stop`

    @classmethod
    def between(cls, form: str, lemma: str) -> "Script | None":
        """The script from a form to its lemma, or None if there is none, as for `went` and `go`."""
        if form == lemma:
            return cls()
        *kept, _ = SequenceMatcher(None, form, lemma, autojunk=False).get_matching_blocks()
        if not (kept := kept[:2]):
            return None
        first, last = kept[0], kept[-1]
        inside = new_inside = ""
        if first is not last:
            # An insertion takes the next character along, which tells where it goes.
            anchor = int(first.a + first.size == last.a)
            inside = form[first.a + first.size : last.a + anchor]
            new_inside = lemma[first.b + first.size : last.b + anchor]
        end, new_end = form[last.a + last.size :], lemma[last.b + last.size :]
        undoubles = len(end) > 1 and not new_end and end[0] == lemma[-1]
        fronts = form[: first.a], lemma[: first.b]
        script = cls(*fronts, inside, new_inside, end[undoubles:], new_end, undoubles)
        return script if lemma in script.lemmas(form) else None

    def lemmas(self, form: str) -> Iterator[str]:
        """What the script makes of the form: nothing if it does not fit, and else one lemma for
        each place where the change inside fits, from the right.
        """
        stem = form[len(self.front) : len(form) - len(self.end)]
        if self.undoubles:
            stem = stem[:-1] if stem[-2:-1] == stem[-1:] else ""
        if len(stem) < _LEAST_STEM or not (form.startswith(self.front) and form.endswith(self.end)):
            return
        if not self.inside:
            yield self.new_front + stem + self.new_end
            return
        place = len(stem)
        while (place := stem.rfind(self.inside, 1, place)) > 0:
            changed = stem[:place] + self.new_inside + stem[place + len(self.inside) :]
            yield self.new_front + changed + self.new_end
