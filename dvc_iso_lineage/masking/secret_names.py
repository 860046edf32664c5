"""Judge by its name whether a value is a secret."""

import re
from enum import IntEnum
from functools import lru_cache


class Rank(IntEnum):
    INNOCENT = 0
    # Names such as `map_key` or `sort_key`. Whether they are secret depends on the value.
    DOUBTFUL = 1
    CERTAIN = 2


_PASSWORDS = ("password", "passwords", "passwd", "passphrase", "secret", "userpwd", "apikey")
_CERTAIN = frozenset("authorization cookie credential credentials creds pw pwd secrets".split())
_DOUBTFUL = frozenset("auth keys pat sas tokens".split())
# Words that make a following `key` (_KEYS) or `pass` (_PASSES) certainly a secret.
_KEYS = frozenset(
    """access account api app auth client consumer decryption encryption licence license master
    private signing subscription""".split()
)
_PASSES = frozenset(["", *"admin api auth db ftp login mysql pg proxy sftp smtp user".split()])
# Words that make a following `token` harmless, as in a language model's `eos_token`.
_NOT_TOKENS = frozenset(
    "bos cls eos mask max min new num pad per sep special start stop unk unknown use".split()
)
# A name that ends in one of these words is of a location or a setting, not of the secret itself.
_ABOUT = frozenset("arn dir env field file length manager name path stdin type uri url var".split())
_SETTINGS = _ABOUT | frozenset(
    """database enabled host id kind method mode port provider region scheme scope user
    username""".split()
)
_VARIANTS = frozenset("dev live prod production staging test".split())
# Values that are never secret. A satellite's `pass`, for example, is ascending or descending.
_HARMLESS = frozenset(["", "ascending", "descending", "basic", "false", "none", "null", "true"])

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_REFERENCE = re.compile(r"\$\{?[A-Z_][A-Z0-9_]*\}?|\$\{\w+\}|\$\(.*|%\w+%|&&|[{\[]")
_COUNT = re.compile(r"-?\d{1,5}(?:\.\d+)?")
_NAME = r"(?:(?:[A-Z]?[a-z]{1,20}+)(?:[A-Z][a-z]{2,20}+){0,4}+|[A-Z]{1,12}+)\d{0,4}+"
# Words joined as in a column's name, or the path of a file.
_ORDINARY = re.compile(rf"{_NAME}(?:[_\-., ](?:{_NAME}|\d{{1,4}}+))*+|[\w./=-]*/[\w=-]*\.\w{{1,8}}")


@lru_cache(maxsize=2**12)
def rank(key: str) -> Rank:
    """Rank how likely a dotted key, such as `db.password` or `api.key`, is to hold a secret.

    A key inherits the rank of a section such as `secrets`, unless it is a setting such as `host`.
    """
    *above, last = map(_words, key.split("."))
    own = _rank([*above[-1], *last] if above and last == ["key"] else last)
    if _SETTINGS.isdisjoint(last[-1:]):
        return max([own, *map(_rank_as_section, above)])
    return own


def _rank_as_section(words: list[str]) -> Rank:
    """Rank a section's name. `token` or `pass` may hold a tokeniser's or a filter's settings."""
    ceiling = Rank.DOUBTFUL if words[-1:] in (["token"], ["pass"]) else Rank.CERTAIN
    return min(_rank(words), ceiling)


def _words(name: str) -> list[str]:
    words = [word.lower() for word in _WORD.findall(name)]
    while len(words) > 1 and words[-1] in _VARIANTS:
        words.pop()
    return words


def _rank(words: list[str]) -> Rank:
    before, last = ["", "", *words][-2:]
    if not words or words[0] == "no" or last in _ABOUT or last == "id":
        return Rank.INNOCENT
    if last in _CERTAIN or any(word.endswith(_PASSWORDS) for word in words):
        return Rank.CERTAIN
    if last.endswith("token"):
        return Rank.INNOCENT if before in _NOT_TOKENS else Rank.CERTAIN
    if last.endswith("key"):
        return Rank.CERTAIN if (last.removesuffix("key") or before) in _KEYS else Rank.DOUBTFUL
    if last == "pass":
        return Rank.CERTAIN if before in _PASSES else Rank.DOUBTFUL
    return Rank.DOUBTFUL if last in _DOUBTFUL and before not in _NOT_TOKENS else Rank.INNOCENT


def is_secret(key: str, value: str) -> bool:
    found = rank(key)
    if not found or is_harmless(value):
        return False
    if found == Rank.DOUBTFUL:
        return len(value) >= 6 and not (_ORDINARY.fullmatch(value) or _COUNT.fullmatch(value))
    return not (key.lower().endswith(("pass", "token")) and _COUNT.fullmatch(value))


def is_harmless(value: str) -> bool:
    return value.lower() in _HARMLESS or bool(_REFERENCE.fullmatch(value))
