"""Find secrets in text. Every pattern is anchored or bounded, so the time is linear."""

import re
from collections.abc import Iterator

from dvc_iso_lineage.masking import addresses, secret_names, words
from dvc_iso_lineage.masking.found import Found, in_match

# The forms that give a secret away with no name, by what they are.
_FORMS = {
    "password": (
        # The user part of a URL. A password can hold an unescaped @ or /.
        r"""://(?P<e>[^\s/:@]{0,200}+:(?!\d{1,5}[/?])[^\s@]{0,500}+(?:@[^\s?,;|"']{0,200})?)@""",
        r"(?i:https?|s?ftps?)://(?P<e>[^\s/:@?]{1,200}+@[^\s/:@?]{1,200}+:[^\s/]{1,500})@",
        r"(?i:\b(?:oci|odbc|georaster|thin):|\b(?:sqlplus|sqlldr|expdp) +(?:-\w+ +)?)"
        r"""\w{1,100}/(?P<e>[^\s@"']{1,200})""",
        r"(?<![\w/])(?!mailto)\w{1,100}:(?P<e>[^\s@/]{1,200})@(?:tcp\(|(?!sha\d)[a-z][\w-]{0,60}[.:]\w)",
        r"(?i:identified by) +[\"']?(?P<e>[^\s\"';]+)",
    ),
    "token": (
        r"(?i:https?)://(?P<e>[^\s/:@?]{16,500}+)@(?![^\s/@?]{0,200}@)",
        r"\b(?i:bearer) +(?P<e>[\w.~+/=-]{16,})",
        r"(?:hooks\.slack\.com/services|/webhook(?:s|b2)|hc-ping\.com)/(?P<e>[\w/@-]+)",
        r"(?i:/(?:api[_-]?key|token)/)(?P<e>(?=[a-zA-Z-]{0,40}\d)[\w-]{16,}+)(?!\.)",
        r"/api/\w{1,30}/(?:csv|kml)/(?P<e>[0-9a-f]{32})/",  # NASA's FIRMS
        r"/bot(?P<e>\d{6,12}:[\w-]{30,})",
        r"(?<![\w-])(?P<e>A[KS]IA[A-Z0-9]{16}\b|AIza[\w-]{30,}|ya29\.[\w.-]{20,}|PLAK\w{24,}"
        r"|(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|pypi-AgE|dckr_pat_|[sr]k_live_)[\w-]{16,}"
        r"|(?:hf_|npm_|dapi)[A-Za-z0-9]{30,}|sk-(?=[\w-]{0,60}[A-Z])[\w-]{30,}"
        r"|(?:[spt]k\.)?eyJ[\w-]{8,}+\.[\w-]{8,}+(?:\.[\w-]+)?)",
    ),
    "private key": (r"(?s:PRIVATE KEY-----(?P<e>.+?)(?:-----END|$))",),
}
_REFERENCE = re.compile(r"(?:[^:]*:)?(?:\$[A-Z_][A-Z0-9_]*|\$\{.*\}|\$\(.*|%\w+%|\*{3})")
_HOME = (
    r"""(?:(?<![^\s"'=:,(<>@])(?!//)|(?<=file://)|(?<=\.\.)|(?<=-[A-Za-z])"""
    r"""|s(?:sh|ftp)://[^\s/]{1,200})"""
    # In a nested home, such as /gpfs/home, the user name must look like a folder, not a file.
    r"""(?:/(?:home|Users)/(?P<e>[^\s/"':;,)]++)"""
    r"""|(?:/[\w.-]{1,40}){1,3}?/(?:home|Users)/(?P<b>[^\s/"':;,).]++(?!\.)|[\w.-]++(?=/)))"""
    r"""|\b[A-Za-z]:[\\/]{1,2}(?i:users)[\\/]{1,2}(?P<a>[^\\/"':;\n]{1,40}(?=[\\/])|[^\s\\/"':;]++)"""
)
_OF_FORMS = """:// oci: odbc: georaster: thin: sqlplus sqlldr expdp @tcp identified hook hc-ping
    /bot /api/ home users akia asia aiza ya. plak eyj xox ghp_ gho_ ghs_ ghu_ ghr_ pypi- _live_ hf_
    npm_ dapi sk- -stdin""".split()
# Whatever can be found holds one of these, once its digits are taken out.
_HINTS = [
    each.encode().translate(None, b"0123456789").decode("latin-1")
    for each in {*_OF_FORMS, *secret_names.HINTS, *words.HINTS, *addresses.HINTS, "ароль"}
]


def may_hold_one(text: bytes) -> bool:
    """Check quickly whether a text needs a closer look."""
    bare = text.translate(None, b"0123456789").lower().replace(b"path", b"")
    # A search in a string starts several times as fast as one in bytes.
    holds = bare.decode("latin-1").__contains__
    return any(map(holds, _HINTS)) or bool(addresses.AT_HINT.search(bare))


def find(text: str) -> Iterator[Found]:
    from dvc_iso_lineage.masking import pairs  # Most projects have no text that gets this far.

    forms = [(name, pattern) for name, patterns in _FORMS.items() for pattern in patterns]
    for name, pattern in (*forms, ("home folder", _HOME)):
        for match in re.finditer(pattern, text):
            found = in_match(match, name)
            # In `user:$PASSWORD`, only the user is private.
            if not _REFERENCE.fullmatch(text, found.start, found.end):
                yield found
    yield from pairs.find(text)
    yield from words.find(text)
