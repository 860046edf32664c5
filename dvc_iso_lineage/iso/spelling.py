"""Serialise an edited document, keeping the original bytes wherever it has not changed.

lxml keeps what XML means, but not how it was spelt: line breaks in tags, quotes, `&#233;`, CRLF.
Its output has the same tags and texts as the original, in the same order, so each one can be
replaced by its original spelling.
"""

import codecs
import re
from collections import defaultdict, deque
from itertools import takewhile

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_ASIDE = r"<!--.*?-->|<\?.*?\?>"
_IN_TAG = r"""(?:[^>"']++|"[^"]*+"|'[^']*+')*+"""
_PROLOG = re.compile(rf"""(?:{_ASIDE}|<!DOCTYPE[^\[>]*+|<!{_IN_TAG}>|[^<]++)*+""", re.DOTALL)
# An element with nothing in it is one token, as lxml writes <a></a> as <a/>.
_TOKEN = re.compile(
    rf"""(?:[^<]++|<!\[CDATA\[.*?\]\]>)++ | {_ASIDE} | </[^>]*+>
    | <{_IN_TAG}(?:(?<!/)>(?:<!\[CDATA\[\]\]>)*+</[^>]*+>|>)""",
    re.DOTALL | re.VERBOSE,
)


def like(original: bytes, encoding: str, before: str, after: str) -> bytes:
    """Return `after`, spelt like `original`.

    `before` and `after` are the root element as lxml serialises it before and after the edit.
    """
    mark = next((mark for mark in _MARKS if original.startswith(mark)), b"")
    encoding = _MARKS.get(mark, encoding)
    text = original.removeprefix(mark).decode(encoding)
    start = prolog.end() if (prolog := _PROLOG.match(text)) else 0
    spelt, old, new = _TOKEN.findall(text, start), _TOKEN.findall(before), _TOKEN.findall(after)
    # Tokens are paired from the start, and from the end for what follows the last edit.
    pairs = zip(reversed(old), reversed(new), strict=False)
    same = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
    spellings: dict[str, deque[str]] = defaultdict(deque)
    for token, spelling in zip(old[: len(old) - same], spelt, strict=False):
        spellings[token].append(spelling)
    newline = "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"
    edited = (
        spellings[token].popleft() if spellings.get(token) else token.replace("\n", newline)
        for token in new[: len(new) - same]
    )
    whole = "".join([text[:start], *edited, *spelt[len(old) - same :]])
    return mark + whole.encode(encoding, "xmlcharrefreplace")
