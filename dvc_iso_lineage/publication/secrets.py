"""Find secrets in text. Every pattern is anchored or bounded, so the time is linear."""

import re
from collections.abc import Iterator
from functools import lru_cache

Span = tuple[int, int]

_PASSWORDS = ("password", "passwd", "passphrase", "secret", "userpwd", "apikey", "passwords")
_LAST_WORDS = frozenset(
    """auth authorization cookie credential credentials creds pass pat pw pwd sas secrets""".split()
)
_KEYS = frozenset(
    """access account api app auth client consumer decryption encryption functions licence
    license master private sas service session shared signing storage subscription""".split()
)
# After these, the name is of a place or a setting, not of the secret itself.
_ABOUT = frozenset(
    "arn dir env field file id length manager name path stdin type uri url var".split()
)
_SETTINGS = _ABOUT | frozenset(
    "database enabled host kind method mode port provider region scheme scope user username".split()
)
# Such as the direction of a satellite's pass.
_HARMLESS = frozenset(["", "ascending", "descending", "basic", "false", "none", "null", "true"])
_VARIANTS = frozenset("dev live prod production staging test".split())
# Tokens of language models, and the like.
_NOT_SECRET = frozenset(
    """backward band bos cls eos first forward high low mask max min multi no num one orbit
    pad per second sep single special start stop two unk use""".split()
)
_IN_QUERY = frozenset(
    """appid awsaccesskeyid googleaccessid hmac jwt key key-pair-id policy sig signature
    x-amz-signature x-goog-signature""".split()
)

# Text with none of these holds nothing that a rule below can find.
_HINTS = b"""pass pw secret token key auth cookie cred pat sas bearer :// oci: odbc: georaster:
    thin: sqlplus home users mysql mariadb login redis curl http id= hmac= jwt= policy= sig=
    signature= akia asia aiza eyj xox ghp_ gho_ ghs_ ghu_ ghr_ hf_ sk- slack""".split()

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_NAMED = re.compile(
    r"""(?<![\w.-])(?P<name>[\w.-]{1,100}+)(?P<sign>\\?["']?\s{0,3}(?:=(?!=)|:(?!//))\s{0,3}| +)"""
)
_QUOTED = r"""\\"(?P<a>.{0,4096}?)\\"|"(?P<b>(?:[^"\\]|\\.){0,4096}+)"|'(?P<c>[^']{0,4096}+)'"""
_BARE = r"""(?:\\ |[^\s"';|<>`])++"""
_VALUE = re.compile(rf"{_QUOTED}|\{{(?P<d>[^{{}}\"]{{1,200}})\}}|(?P<e>{_BARE})")
_QUERY_VALUE = re.compile(r"""(?P<e>[^\s"'&#]++)""")
_SCHEME = re.compile(r"(?i:bearer|basic|token) +")
_REFERENCE = re.compile(r"\$\{?[A-Z_][A-Z0-9_]*\}?|\$\{\w+\}|\$\(.*|%\w+%|&&|[{\[]")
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
    rf"\b(?:mysql|mariadb)\w*{_SAME_COMMAND}-p{_ARGUMENT}",
    rf"\b(?:sshpass|login){_SAME_COMMAND}-p ?{_ARGUMENT}",
    rf"\bredis-cli{_SAME_COMMAND}-a {_ARGUMENT}",
    r"\b(?i:bearer) +(?P<e>[\w.~+/=-]{16,})",
    r"hooks\.slack\.com/services/(?P<e>[\w/]+)",
    r"(?<![\w-])(?P<e>A[KS]IA[A-Z0-9]{16}\b|AIza[\w-]{35}|gh[pousr]_\w{20,}|github_pat_\w{20,}"
    r"|glpat-[\w-]{20,}|xox[abprs]-[\w-]{10,}|hf_[A-Za-z]{30,}|sk-(?=[\w-]{0,60}[A-Z])[\w-]{30,}"
    r"|eyJ[\w-]{8,}+\.[\w-]{8,}+(?:\.[\w-]+)?)",
    r"(?s:PRIVATE KEY-----(?P<e>.{1,16000}?)(?:-----END|$))",
)
_HOME = re.compile(
    r"""(?:(?<![^\s"'=:,(<>@])(?!//)|(?<=file://)|(?<=\.\.)|(?<=-[A-Za-z])|s(?:sh|ftp)://[^\s/]{1,200})"""
    r"""(?:/[\w.-]{1,40}){0,3}?/(?:home|Users)/(?P<e>[^\s/"':;,)]++)"""
    r"""|\b[A-Za-z]:[\\/]{1,2}(?i:users)[\\/]{1,2}(?P<a>[^\\/"':;\n]{1,40}(?=[\\/])|[^\s\\/"':;]++)"""
)


@lru_cache(maxsize=2**12)
def is_secret_name(name: str) -> bool:
    """Judge a parameter, option or variable by the words of the last part of its name."""
    words = [word.lower() for word in _WORD.findall(name)]
    while len(words) > 1 and words[-1] in _VARIANTS:
        words.pop()
    if not words or words[0] == "no":
        return False
    before, last = ["", *words][-2:]
    if last in _ABOUT:
        return False
    if any(word.endswith(_PASSWORDS) for word in words):
        return True
    if last in ("keys", "tokens"):
        return before in ("access", "api", "auth")
    if last.endswith("key"):
        return (last.removesuffix("key") or before) in _KEYS
    return (last.endswith("token") or last in _LAST_WORDS) and before not in _NOT_SECRET


@lru_cache(maxsize=2**12)
def is_secret_key(key: str) -> bool:
    """Judge a dotted key: `db.password`, `api.key`, or all but the settings under `secrets`."""
    *above, last = key.split(".")
    if is_secret_name(last) or (last.lower() == "key" and is_secret_name(key)):
        return True
    is_setting = not _SETTINGS.isdisjoint(word.lower() for word in _WORD.findall(last)[-1:])
    return not is_setting and any(is_secret_name(a) and not a.endswith("pass") for a in above)


def is_harmless(value: str) -> bool:
    return value.lower() in _HARMLESS or bool(_REFERENCE.fullmatch(value))


@lru_cache(maxsize=1)
def _compiled() -> list[re.Pattern[str]]:
    return [*map(re.compile, _PATTERNS), _HOME]


def may_hold_one(text: bytes) -> bool:
    lowered = text.lower().replace(b"path", b"")
    return any(hint in lowered for hint in _HINTS)


def spans(text: str, exempt: frozenset[str]) -> Iterator[Span]:
    if not may_hold_one(text.encode(errors="replace")):
        return
    values = [*_named_values(text, exempt), *(m for p in _compiled() for m in p.finditer(text))]
    for value in values:
        start, end = value.span(value.lastgroup or 0)
        secret = text[start:end]
        # In single quotes, a shell takes `$NAME` as it is.
        is_literal = secret.startswith("$") and text[start - 1 : start] == "'"
        if secret not in exempt and (is_literal or not is_harmless(secret)):
            yield start, end


def _named_values(text: str, exempt: frozenset[str]) -> Iterator[re.Match[str]]:
    """Find `name=value`, `"name": value`, `Header-Name: value` and `--name value`."""
    covered = 0
    for named in _NAMED.finditer(text):
        name, sign, start = named["name"], named["sign"], named.start()
        in_query = sign == "=" and text[start - 1 : start] in ("?", "&") and start > 0
        is_secret = is_secret_key(name) or (in_query and name.lower() in _IN_QUERY)
        if start < covered or not is_secret or name.lstrip("-") in exempt:
            continue
        if sign.isspace():
            is_option = name.startswith("-") or _SETS.search(text[max(start - 250, 0) : start])
            if not is_option or text.startswith("-", named.end()):
                continue
        scheme = _SCHEME.match(text, named.end())
        pattern = _QUERY_VALUE if in_query else _VALUE
        if value := pattern.match(text, (scheme or named).end()):
            covered = value.end()
            yield value
