"""Find secrets that follow their names in URLs, headers, connection strings, JSON, XML or code."""

import re
from collections.abc import Iterator

from dvc_iso_lineage.masking.suspects import (
    Rank,
    Secret,
    as_written,
    in_match,
    is_password,
    is_secret,
    is_setting,
    rank,
    weigh,
)

_QUOTE = r"""\\?["']"""
_NAMED = re.compile(
    rf"""(?:(?<![\w.$%\\-])|(?<=\\n))(?P<name>[\w.-]{{1,100}}+)(?:
        (?P<call>{_QUOTE}\s?,\s?(?:{_QUOTE}value{_QUOTE}:\s?)?|\()(?={_QUOTE})
        | (?P<tag>>)(?=[^<>]{{1,500}}</)
        | (?:{_QUOTE}\]?)?\s{{0,3}}(?P<sign>:[-=]|=>|<-|=(?!=)|:(?!//|:))\s{{0,3}}
    )""",
    re.VERBOSE,
)
_QUOTED = (
    r"""\\"(?P<a>.{0,4096}?)\\"|"(?P<b>(?:[^"\\]|\\.){0,4096}+)\""""
    r"""|'(?P<c>(?:\\'(?=\w)|[^']){0,4096}+)'"""
)
# A bare value ends where the next name or line begins, and leaves the brackets that close on it.
_BARE = r"""(?:\\ |(?![,&][\w.-]{1,40}=|\\n|\\["']|[,)}\]]{1,9}(?![^\s"';])|&&)[^\s"';|<>`])++"""
_VALUE = re.compile(rf"{_QUOTED}|\{{(?P<d>[^{{}}\"]{{1,200}})\}}|(?P<e>{_BARE})")
_IN_QUERY = re.compile(r"""(?P<e>[^\s"'&#]++)""")
_IN_TAG = re.compile(r"(?P<e>[^<>]++)")
_TO_QUOTE = re.compile(r"""(?P<e>(?:(?!\\["'])[^"'\n])++)""")
_DEFAULT = re.compile(r"\$\{\w+:?[-=](?P<e>[^}]{0,500})\}")
_SCHEME = re.compile(r"""(?i:bearer|basic|token) +""")
_ANY_SCHEME = re.compile(r"""[A-Za-z][\w-]{1,20} +(?=[^\s"'-])""")
_ENCODED = re.compile(
    r"""(?i:%26|%3F)(?P<name>[\w.-]{1,100})(?i:%3D)(?P<e>(?:(?!%26)[^\s"'&])++)"""
)
_WITH_USER = re.compile(
    rf"""(?i:auth|login|authenticate|api|connect|ftp|client|credentials?|\b(?=\(.{{1,2}}http))"""
    r"\s?=?\s?[(\[]\s?"
    rf"""(?:{_QUOTE}[^"']{{1,200}}+["'],\s?){{1,2}}(?:{_QUOTED})"""
)
# Whatever the syntax, as in `s/PASSWORD/X/`.
_BESIDE_NAME = re.compile(
    r"""(?<![\w-])(?P<name>[\w-]{2,40}+)(?=[ "'/@]{1,3}(?P<e>[^\s"'/\\,;)]{8,64}+))"""
)
_AFTER_USER = re.compile(
    r"(?i:[?&;]u|uid|user|username|login)=[^\s&;,]{1,100}+[&;,]"
    r"""(?P<name>\w{1,4})=(?P<e>[^\s&;,"']++)"""
)
# A longer value is not searched again, which keeps the time linear.
_MAX_RESCAN = 500


def find(text: str) -> Iterator[Secret]:
    skip_to = 0
    for named in _NAMED.finditer(text):
        if named.start() >= skip_to and rank(named["name"]) and (value := _value(text, named)):
            # A short value may hold another name, as in `key=a/password=b`.
            skip_to = value.end() if len(value[0]) > _MAX_RESCAN else 0
            secret = in_match(value, named["name"])
            if _is_secret(named, text[secret.start : secret.end], text[secret.start - 1]):
                yield secret
    yield from _find_without_signs(text)


def _find_without_signs(text: str) -> Iterator[Secret]:
    """Find the values that no plain `=` or `:` ties to a telling name."""
    for match in _ENCODED.finditer(text):
        if is_secret(match["name"], match["e"]):
            yield in_match(match, match["name"])
    for match in _WITH_USER.finditer(text):
        if weigh(Rank.LIKELY, match[match.lastgroup or 0]):
            yield in_match(match, "password")
    for match in _BESIDE_NAME.finditer(text):
        if is_password(match["e"]) and (rank(match["name"]) == Rank.CERTAIN):
            yield in_match(match, match["name"])
    for match in _AFTER_USER.finditer(text):
        if is_password(match["e"]) and not is_setting(match["name"]):
            yield in_match(match, match["name"])


def _value(text: str, named: re.Match[str]) -> re.Match[str] | None:
    name, at, before = named["name"].lower(), named.end(), text[named.start() - 1 : named.start()]
    if named["tag"]:
        return _IN_TAG.match(text, at)
    if before in ("?", "&") and named["sign"] == "=":
        return _IN_QUERY.match(text, at)
    if text[max(named.start() - 2, 0) : named.start()] == "${":
        return _DEFAULT.match(text, named.start() - 2)
    if name.endswith("cookie") and before in ("'", '"') and (rest := _TO_QUOTE.match(text, at)):
        return rest
    is_header = name.endswith("authorization")
    scheme = (_ANY_SCHEME if is_header else _SCHEME).match(text, at)
    at = scheme.end() if scheme else at
    return _DEFAULT.match(text, at) or _VALUE.match(text, at)


def _is_secret(named: re.Match[str], value: str, before: str) -> bool:
    name = named["name"]
    if named["call"] and not (name.isupper() or name.startswith("--")):
        return weigh(min(rank(name), Rank.LIKELY), value)  # It may be a list of names.
    if named.string[named.start() - 1 : named.start()] in ("?", "&"):
        # In a URL's query, these names have no other meaning, and a key is more often an API's.
        signs = name.lower().endswith(("token", "sig", "signature", "hmac", "jwt"))
        return weigh(Rank.CERTAIN if signs else max(rank(name), Rank.LIKELY), value)
    return is_secret(name, as_written(value, before) if rank(name) == Rank.CERTAIN else value)
