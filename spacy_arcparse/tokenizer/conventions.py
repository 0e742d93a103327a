"""Cuts that nearly all treebanks make, and spans that they keep whole.

URLs, domains, file names, hashtags and versions stay whole. Punctuation comes off both ends of a
word, and footnote marks, signs, units and emoji are parted. A language adds patterns of its own in
`lang/`, as French does for `avez` `-vous`.

A treebank has too few addresses, emoji or formulas to teach these. So each convention binds, unless
the treebank contradicts it often (`cutting.py` has the limits). Then the learned model decides, and
takes the convention as a hint. Pipelines store the conventions' names, and `explain` shows them, so
a name must not change.
"""

from collections.abc import Container, Mapping
from functools import cache, lru_cache

import regex

from ..lang import facts_of

# Top-level domains and file extensions.
_ENDINGS = """
    com org net edu gov mil int info biz io co ai app dev xyz eu uk de fr es nl ru cn jp kr br au ca
    ch se dk fi pl cz pt nz za ie tv fm ly gg
    txt md rst pdf doc docx odt rtf xls xlsx csv tsv ppt pptx json jsonl xml yml yaml toml ini cfg
    conf log lock html htm css js jsx ts tsx php asp aspx py ipynb rb rs cpp hpp cs java kt sh bat
    sql tex exe dll jar iso zip gz xz tar tgz rar png jpg jpeg gif svg bmp tif tiff webp wav avi mov
    mp3 mp4 mkv wpd conllu
"""
_ENDING = "|".join(_ENDINGS.split() + _ENDINGS.upper().split())
_NAME = r"[A-Za-z0-9_][A-Za-z0-9_+-]*"
_START = r"(?<![A-Za-z0-9_])"
_URL_PART = r"""(?:[^\s<>"()\[\]{}\p{Han}\p{Hiragana}\p{Katakana}，。、）]|\([^\s()]*\))"""
_URL_END = r"(?<![.,;:!?'*])"
_UNITS = """
    mg kg g ml mL L mm cm km m nm µm μm ft yd mi mph kph kmh lb lbs oz ms sec min mins hr hrs Hz kHz
    MHz GHz kB KB MB GB TB kb mb gb kW MW kWh mAh am pm AM PM a[.]m p[.]m A[.]M P[.]M
"""
_UNIT = "|".join(_UNITS.split())
_EMOJI = r"(?=[\p{Emoji_Presentation}\p{Regional_Indicator}]|.\uFE0F)\X"
_WORD = r"[\p{L}\p{N}]"

# No cut lies inside a match, unless the treebank has overruled that convention. Where matches
# overlap, the earlier entry counts: `3.4.1` is a "version", though it starts with a "decimal".
WHOLE = {
    "address": rf"{_START}(?:[a-z]+://|www[.]|mailto:){_URL_PART}+{_URL_END}",
    "e-mail": rf"{_START}[A-Za-z0-9_][A-Za-z0-9_.+%-]*@{_NAME}(?:[.]{_NAME})*",
    "domain or file": (
        rf"(?<![A-Za-z0-9_.])(?:(?:~|[.]{{1,2}})?/|[A-Z]:\\)?(?:[.]?{_NAME}[/\\])*(?:{_NAME}[.])+"
        rf"(?:{_ENDING})(?![A-Za-z0-9])(?:/{_URL_PART}*{_URL_END})?"
    ),
    "path": rf"(?<![\w./])(?:~/[.]?|[.]{{1,2}}/|/{_NAME}/){_NAME}(?:[/.]{{1,2}}{_NAME})*",
    "hashtag or handle": r"(?<![\w#@])[#@](?=\w*\p{L})[\w--[\p{Han}]]{2,}",
    "version": (
        rf"{_START}(?:[vV]\d+(?:[.]\d+)+|\d+(?:[.]\d+){{2,}})(?:-?(?:a|b|rc|alpha|beta)[.]?\d*\b)?"
    ),
    "decimal": r"\d+(?:[.]\d+|(?:,\d\d\d)+(?:[.]\d+)?)",
    "Arabic decimal": r"\d+(?:[٫٬]\d+)+",
    "decimal comma": r"(?<![\d,])\d+,\d\d?(?![\d]|,\d)",
    "date": r"(?<![\w/-])\d{4}-\d\d-\d\d(?![\w/-])",
    "short date": r"(?<![\w/-])\d\d?([/-])\d\d?\1(?:\d\d){1,2}(?![\w/-])",
    "telephone": r"(?<![\w-])(?:\d-)?\d{3}-\d{3}-\d{4}(?![\w-])",
    "code": rf"{_START}(?:[A-Z]{{1,4}}\d[A-Z\d]*|[a-z]{{1,4}}\d+[a-z]\d*)(?![A-Za-z0-9])",
    "dotted name": r"(?<![\w.])[a-z]{2,}(?:[.][a-z]{2,}(?:-[a-z]+)*){2,}",
    "plus": rf"{_START}[B-Zc-z][+][+](?![\w+])",
    "identifier": rf"{_START}_*[a-z][a-z0-9]*(?:_[a-z0-9]+)+_*(?![A-Za-z0-9])",
    "emoticon": r"(?<![\w(])[:;=]'?-?[)(DP](?![\w)(])|^<3$",
    "entity": r"&(?:#\d+|[a-z]{2,6});",
    "arrow shape": r"[-=]+>",
    "repeated sign": r"([$#*=~_-])\1+",
}
# Both ends of each match are cuts, unless they lie in a span that is whole.
APART = {
    "bracket": (  # the brackets of "word(s)" stay on the word
        rf"(?<={_WORD})[()\[\]{{}}](?![sS]\))(?<!\([sS]\))|(?<!\w(?=\([sS]\)))[(\[{{](?={_WORD})"
    ),
    "footnote": r"\[(?=\w{1,3}\])|(?<=\[\w{1,3})\]|[¹²³⁴⁵⁶⁷⁸⁹⁰†‡]+(?<=[.,;:].{1,3})",
    "sign": rf"(?<![-<>=])(?:[<>]=?|[=±×≈≤≥≠])(?:(?={_WORD}|[.]\d)|(?<={_WORD}.)(?![<>=]))",
    "currency": r"(?<=\d)[\p{Sc}%‰]|(?<!\p{L})\p{Sc}(?=\d)",
    "dots": rf"(?<![.\d])[.]{{2,}}(?={_WORD})",
    "arrow": r"(?<=\w)[-=]+>(?=\w)",
    "code mark": r"(?<!\p{L})`+|`+(?!\p{L})",
    "degree": r"(?<=°[CF])[.]",
    "long dash": r"[–—―]+",
    "unit": rf"(?<=(?<![\p{{L}}\d])\d+)(?=(?:{_UNIT})(?!{_WORD}))",
    "missing space": r"(?<=\p{Ll}{2})[.!?](?=\p{Lu}\p{Ll}|[IA]\b)|(?<=\p{L}{2})[,;](?=\p{L})",
    "emoji": _EMOJI,
}
_STOPS = r",;:!?…،؛؟۔।。、，；：！？"
_ENCLOSING = r"""()\[\]{}"«»‹›「」『』（）《》〈〉【】"""
_LAST = rf"(?=[{_STOPS}{_ENCLOSING}.']*$)"
_FIRST = rf"(?<=^[¿¡{_ENCLOSING}']*)"
FINAL_MARK, FULL_STOP = "final mark", "full stop"
# Punctuation at either end of a chunk comes off, though a treebank may never show some marks.
_AT_THE_ENDS = {
    FINAL_MARK: rf"(?<=[\p{{L}}\p{{M}}\p{{N}}%])(?=[{_STOPS}]|[.]{{3}}){_LAST}",
    "closing mark": rf"(?<=\w\w[{_ENCLOSING}']*)(?<!\([sS])[{_ENCLOSING}]{_LAST}",
    "mark after a stop": rf"(?<=\w\w[{_STOPS}.]+[{_ENCLOSING}']*)(?<![:;]'?)[{_ENCLOSING}]{_LAST}",
    "opening mark": rf"{_FIRST}(?:[¿¡]|[{_ENCLOSING}](?=[¿¡{_ENCLOSING}']*(?:\w\w|\p{{Lo}})))",
    # Alone, a single quote may be an elision.
    "opening single quote": rf"{_FIRST}['‚](?=\p{{L}}{{3,}}[{_STOPS}.]*')",
    "closing single quote": rf"(?<={_FIRST}['‚]\p{{L}}{{3,}}[{_STOPS}.]*)'{_LAST}",
}
_MARK_AT_AN_END = regex.compile(rf"^[¿¡{_ENCLOSING}'‚]|[{_STOPS}{_ENCLOSING}'][.]*$|[.]{{3}}$")
# The conventions about ordinary punctuation, which pipelines in format 2 do not follow.
MARKS = (*_AT_THE_ENDS, FULL_STOP)

# Trying all the rules takes long. So each is tried only if the chunk's outline, which is the chunk
# without its letters, has a match of the rule's trigger. A rule that has none is always tried.
_TRIGGERS = {
    r"\d": ["code", "unit"],
    r"\d[.,]\d": ["decimal", "decimal comma", "version"],
    r"\d[-/]\d": ["date", "short date", "telephone"],
    r"[.]": ["domain or file", "degree"],
    r"[.].*[.]": ["dotted name", "dots"],
    r"[.:]": ["address"],
    r"[.!?,;]": ["missing space"],
    r"[#@]": ["e-mail", "hashtag or handle"],
    r"/": ["path"],
    r"[+_`&]": ["plus", "identifier", "code mark", "entity"],
    r"[:;=<]": ["emoticon"],
    r"[<>=±×≈≤≥≠]": ["sign", "arrow", "arrow shape"],
    r"([$#*=~_-])\1": ["repeated sign"],
    r"[()\[\]{}]": ["bracket"],
    r"[\[\]]|\P{ASCII}": ["footnote"],
    r"[\p{Sc}%‰]": ["currency"],
    r"\P{ASCII}": ["Arabic decimal", "long dash", "emoji"],
    rf"[{_STOPS}]|[.]{{3}}": [FINAL_MARK],
    rf"[¿¡{_ENCLOSING}]": ["closing mark", "mark after a stop", "opening mark"],
    r"['‚]": ["opening single quote", "closing single quote"],
}
_TRIGGER_OF = {name: trigger for trigger, names in _TRIGGERS.items() for name in names}
_LETTERS = regex.compile(r"\p{L}+")
_ALL_DIGITS_ALIKE = str.maketrans("123456789", "0" * 9)  # so that there are few outlines
_LONGEST_KEPT_OUTLINE = 20
_Rules = list[tuple[str, regex.Pattern]]
# Most chunks are a word in plain punctuation, on which `WHOLE` and `APART` need not be tried.
_PLAIN = regex.compile(r"""["']*\p{L}+(?:[-']\p{L}+)*[.,;:!?"']*""")


def verdicts(chunk: str, language: str, overruled: Container[str]) -> dict[int, tuple[str, bool]]:
    """By offset in the chunk, the convention that applies there, and whether it cuts.

    A span that stays whole wins over a cut inside it. Of the `overruled` conventions, those for the
    marks at a chunk's ends are left out here, and the caller takes the others as hints.
    """
    found: dict[int, tuple[str, bool]] = {}
    outline = _outline(chunk)
    rules_for = _kept_rules if len(outline) <= _LONGEST_KEPT_OUTLINE else _rules
    whole, apart, marks = rules_for(outline, language, bool(_PLAIN.fullmatch(chunk)))
    for name, start, end in _matches(chunk, apart):
        found[start] = found[end] = name, True
    if marks and _MARK_AT_AN_END.search(chunk):
        for name, start, end in _matches(chunk, marks):
            if name not in overruled:
                found[start] = found[end] = name, True
    for name, start, end in reversed(_matches(chunk, whole)):
        found |= dict.fromkeys(range(start + 1, end), (name, False))
        if name in ("address", "e-mail", "domain or file") and end < len(chunk):
            found[end] = f"end of {name}", True
    return found


def _outline(chunk: str) -> str:
    return _LETTERS.sub("", chunk).translate(_ALL_DIGITS_ALIKE)


def _rules(outline: str, language: str, is_plain: bool) -> tuple[_Rules, _Rules, _Rules]:
    """The rules to try on a chunk: those of whole spans, of cuts, and of the marks at its ends."""

    def triggered(rules: Mapping[str, str]) -> dict[str, str]:
        return {
            name: rule
            for name, rule in rules.items()
            if _compiled(_TRIGGER_OF.get(name, "")).search(outline)
        }

    def compiled(rules: Mapping[str, str]) -> _Rules:
        return [(name, _compiled(rule)) for name, rule in rules.items()]

    whole, apart = facts_of(language).whole, facts_of(language).apart
    if not is_plain:
        whole, apart = {**triggered(WHOLE), **whole}, {**triggered(APART), **apart}
    return compiled(whole), compiled(apart), compiled(triggered(_AT_THE_ENDS))


_kept_rules = lru_cache(maxsize=2048)(_rules)


def _matches(chunk: str, rules: _Rules) -> list[tuple[str, int, int]]:
    return [
        (name, match.start(), match.end()) for name, rule in rules for match in rule.finditer(chunk)
    ]


@cache
def _compiled(rule: str) -> regex.Pattern:
    return regex.compile(rule, regex.V1)
