"""Find secrets in text. Every pattern is anchored or bounded, so the time is linear."""

import re
from collections.abc import Iterator
from functools import lru_cache

from dvc_iso_lineage.masking import secret_names

Span = tuple[int, int]

_IN_QUERY = frozenset(
    """appid awsaccesskeyid googleaccessid hmac jwt key key-pair-id sig signature x-amz-signature
    x-goog-signature""".split()
)

# A fast pre-check. Every pattern below, and every secret's name, needs one of these substrings.
_HINTS = b"""pass pw secret token key auth cookie cred pat sas bearer :// oci: odbc: georaster:
    thin: @tcp sqlplus redis curl http lftp smbclient hook home
    users id= hmac= jwt= sig= signature= akia asia aiza eyj xox ghp_ gho_ ghs_ ghu_ ghr_ hf_ sk-
    -p""".split()

_NAMED = re.compile(
    r"""(?<![\w.$-])(?<!\$\{)(?P<name>[\w.-]{1,100}+)"""
    r"""(?P<sign>\\?["']?\s{0,3}(?:=(?!=)|:(?!//))\s{0,3}| +)"""
)
_QUOTED = r"""\\"(?P<a>.{0,4096}?)\\"|"(?P<b>(?:[^"\\]|\\.){0,4096}+)"|'(?P<c>[^']{0,4096}+)'"""
_BARE = r"""(?:\\ |[^\s"';|<>`])++"""
_VALUE = re.compile(rf"{_QUOTED}|\{{(?P<d>[^{{}}\"]{{1,200}})\}}|(?P<e>{_BARE})")
_QUERY_VALUE = re.compile(r"""(?P<e>[^\s"'&#]++)""")
_SCHEME = re.compile(r"(?i:bearer|basic|token) +")
_OPTION = re.compile(r"--|-[a-zA-Z]{0,2}(?!\S)|-[a-z_]+(?![^\s=])")
_SETS = re.compile(r"(?:--config|\bset|\bmodify(?: +\S{1,100}){1,2}) +$")
_ARGUMENT = rf"(?:{_QUOTED}|(?P<e>{_BARE}))"
_SAME_COMMAND = r"\b[^;&|\n]{0,500}? "
_PATTERNS = (
    # The user part of a URL. A password can hold an unescaped @ or /.
    r"""://(?P<e>[^\s/:@]{0,200}+:(?!\d{1,5}[/?])[^\s@]{0,500}+(?:@[^\s?,;|"']{0,200})?)@""",
    r"(?i:https?)://(?P<e>[^\s/:@?]{1,500}+)@(?![^\s/@?]{0,200}@)",
    r"(?i:https?|s?ftps?)://(?P<e>[^\s/:@?]{1,200}+@[^\s/:@?]{1,200}+:[^\s/]{1,500})@",
    r"(?i:\b(?:oci|odbc|georaster|thin):|\bsqlplus +(?:-\w+ +)?)\w{1,100}/(?P<e>[^\s@]{1,200})@",
    rf"""\bcurl{_SAME_COMMAND}(?:-[a-zA-Z]{{0,5}}[uU] ?|--(?:proxy-)?user[ =])"""
    rf"""["']?[^\s:]{{0,200}}:(?P<e>{_BARE})""",
    rf"\bhttp{_SAME_COMMAND}-a +{_ARGUMENT}",
    rf"""\bcurl{_SAME_COMMAND}-b +["']?[\w.-]{{1,100}}=(?P<e>[^\s"']++)""",
    rf"(?<![\w.])(?:mysql\w*|mariadb\w*|7z[ar]?|(?:un)?rar){_SAME_COMMAND}-p{_ARGUMENT}",
    rf"\b(?:sshpass|mongo\w*|(?:az|docker|podman|registry) login){_SAME_COMMAND}-p ?{_ARGUMENT}",
    rf"(?<![\w.])(?:sqlcmd|bcp|(?:un)?zip){_SAME_COMMAND}-P ?{_ARGUMENT}",
    rf"""\b(?:lftp|smbclient){_SAME_COMMAND}-[uU] ?["']?[^\s,%]{{1,200}}[,%](?P<e>{_BARE})""",
    r"(?<!\w)\w{1,100}:(?P<e>[^\s@]{1,200})@tcp\(",
    rf"\bredis-cli{_SAME_COMMAND}-a {_ARGUMENT}",
    r"\b(?i:bearer) +(?P<e>[\w.~+/=-]{16,})",
    r"(?:hooks\.slack\.com/services|/webhook(?:s|b2))/(?P<e>[\w/@-]+)",
    r"(?<![\w-])(?P<e>A[KS]IA[A-Z0-9]{16}\b|AIza[\w-]{35}|gh[pousr]_\w{20,}|github_pat_\w{20,}"
    r"|glpat-[\w-]{20,}|xox[abprs]-[\w-]{10,}|hf_[A-Za-z]{30,}|sk-(?=[\w-]{0,60}[A-Z])[\w-]{30,}"
    r"|eyJ[\w-]{8,}+\.[\w-]{8,}+(?:\.[\w-]+)?)",
    r"(?s:PRIVATE KEY-----(?P<e>.+?)(?:-----END|$))",
)
_HOME = re.compile(
    r"""(?:(?<![^\s"'=:,(<>@])(?!//)|(?<=file://)|(?<=\.\.)|(?<=-[A-Za-z])|s(?:sh|ftp)://[^\s/]{1,200})"""
    # In a nested home, such as /gpfs/home, the user name must look like a folder, not a file.
    r"""(?:/(?:home|Users)/(?P<e>[^\s/"':;,)]++)"""
    r"""|(?:/[\w.-]{1,40}){1,3}?/(?:home|Users)/(?P<b>[^\s/"':;,).]++(?!\.)|[\w.-]++(?=/)))"""
    r"""|\b[A-Za-z]:[\\/]{1,2}(?i:users)[\\/]{1,2}(?P<a>[^\\/"':;\n]{1,40}(?=[\\/])|[^\s\\/"':;]++)"""
)


@lru_cache(maxsize=1)
def _compiled() -> list[re.Pattern[str]]:
    return [*map(re.compile, _PATTERNS), _HOME]


def may_hold_one(text: bytes) -> bool:
    lowered = text.lower().replace(b"path", b"")
    return any(hint in lowered for hint in _HINTS)


def spans(text: str, exempt: frozenset[str]) -> Iterator[Span]:
    if not may_hold_one(text.encode(errors="replace")):
        return
    found = [("password", match) for pattern in _compiled() for match in pattern.finditer(text)]
    for name, value in (*_named_values(text, exempt), *found):
        start, end = value.span(value.lastgroup or 0)
        secret = text[start:end]
        # A shell does not expand `$NAME` in single quotes, so there it may be the secret itself.
        is_literal = secret.startswith("$") and text[start - 1 : start] == "'"
        if secret not in exempt and secret_names.is_secret(name, secret[is_literal:]):
            yield start, end


def _named_values(text: str, exempt: frozenset[str]) -> Iterator[tuple[str, re.Match[str]]]:
    """Find `name=value`, `"name": value`, `Header-Name: value` and `--name value`."""
    covered = 0
    for named in _NAMED.finditer(text):
        name, sign, start = named["name"], named["sign"], named.start()
        if start < covered or name.lstrip("-") in exempt:
            continue
        in_query = sign == "=" and text[start - 1 : start] in ("?", "&") and start > 0
        name = "password" if in_query and name.lower() in _IN_QUERY else name
        if not secret_names.rank(name):
            continue
        if sign.isspace():
            is_option = name.startswith("-") or _SETS.search(text[max(start - 250, 0) : start])
            if not is_option or _OPTION.match(text, named.end()):
                continue
        scheme = _SCHEME.match(text, named.end())
        pattern = _QUERY_VALUE if in_query else _VALUE
        if value := pattern.match(text, (scheme or named).end()):
            # A short value may hold another name, as in `key=a,password=b`.
            covered = value.end() if len(value[0]) > 500 else 0
            yield name, value
