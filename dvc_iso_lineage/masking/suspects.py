"""Judge whether a name and a value hold a secret."""

import re
import unicodedata
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from typing import Any, NamedTuple

from dvc_iso_lineage.masking import randomness

# --- A part of a text that is to be masked.


class Secret(NamedTuple):
    start: int
    end: int
    # The name that it had, or what kind of thing it is. The config can exempt either.
    name: str


def in_match(match: re.Match[str], name: str) -> Secret:
    """Take the named group that matched last."""
    return Secret(*match.span(match.lastgroup or 0), name)


# --- Judge by its name how likely a value is to be a secret.


class Rank(IntEnum):
    INNOCENT = 0
    # Such as `map_key`. Only a value that looks random is a secret.
    DOUBTFUL = 1
    # Such as `token`. Any value but plain words and numbers is a secret.
    LIKELY = 2
    CERTAIN = 3


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _folded(text: str) -> str:
    """Drop case and accents, so that CONTRASEÑA and contrasena are one word."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))


# These count at the end of a word too, as in PGPASSWORD.
_PASSWORDS = tuple(
    _folded(
        """apikey apikeys passcode passphrase passwd password passwords secret secrets sshpass
        userpwd adgangskode contraseña contraseñas geheimnis haslo hasło heslo jelszó kennwort
        lösenord motdepasse passord passwoerter passwort passwörter paswoord salasana secreto
        segreto senha toegangscode wachtwoord wachtwoorden zugangscode пароль 密码 密碼 密钥
        パスワード 비밀번호"""
    ).split()
)
# Words of the other languages that we write, by the English word whose rules they follow.
_ENGLISH = {
    word: english
    for english, words in {
        "key": "chiave cle clef llave schluessel schlussel sleutel",
        "token": "clave jeton",
        "pass": "passe",
        "pw": "ww",
        "pwd": "passw pasword psw pswd",
        "creds": "cred",
        "secret": "geheim geheime secreta segreta secrete",
        "credentials": "anmeldedaten credenciales credenziali identifiants inloggegevens "
        "zugangsdaten",
        "access": "acces acceso accesso toegang toegangs zugang zugangs zugriff zugriffs",
        "code": "codice codigo",
        "license": "licence licencia licentie licenza lizenz",
        "file": "archivo bestand datei fichero fichier",
        "path": "chemin pfad percorso ruta",
    }.items()
    for word in words.split()
}
_RANKS = {
    **dict.fromkeys(_set("mdp pwd"), Rank.CERTAIN),
    **dict.fromkeys(
        _set(
            """auth authentication authorization bearer cookie cookies credential credentials creds
            jwt otp pass pepper pin pw salt token totp"""
        ),
        Rank.LIKELY,
    ),
    **dict.fromkeys(
        _set("appid hmac key keys pat sas sessid session sessionid sig signature tk tok tokens"),
        Rank.DOUBTFUL,
    ),
}
_ENDINGS = _set("code key keys pass pw pwd schluessel schlussel sessid sessionid sleutel token")
# At the end of a name, these may mean a key. Before another word they only say what it is for.
_ALONE = _set("access api license login")
# After these words, `code` is a key.
_UNLOCKS = _set("access activation auth authorization invite licence license security unlock")
# Before `key`, `token` or `pass`, these words show that it grants access.
_OPENS = _set(
    """access account admin api app application auth bearer client consumer database db decryption
    encryption ftp hmac licence license login mail master mysql oauth pg postgres private proxy
    refresh root sas sftp signing smtp ssh subscription user"""
)
# These show that it does not, as in `sort_key`.
_DESCRIBES = _set(
    """asset band bos by cache cell class cls collection column com content data dataset dedup eos
    feature field file foreign gpg grid group hash high host id idempotency image index input item
    join label layer lookup low mask merge mountain multi object output over pad partition pgp
    primary product pub public quad record recv row run scene sep shard sort special species
    spectral split station stop surrogate table taxon tile under unique unk unknown"""
)
# With one of these before it, a word such as `password` most often names a switch.
_BEFORE = _set("ask has max min n no num per prompt require skip use with without")
# With one of these after it, it names a place or a setting, and not the secret itself.
_AFTER = _set(
    """age algorithm arn attempts audience backend cmd col column command cost count dir enabled
    endpoint env expires expiry field file filename flow format helper id ids iterations len length
    lifetime limit manager method mode name names path pattern policy prefix prompt provider ref
    required reset retries rotation rounds scheme size source stdin store strength threshold timeout
    scope scopes ttl type uri url var variable version"""
)
# With one of these after it, it names a switch or a place too, but may be given the secret itself.
_MISTAKEN = _set("enabled env file hash header mode name prompt required var variable")
_SETTINGS = (
    _AFTER
    | _MISTAKEN
    | _set(
        """account bucket database db domain email host kind login page port profile project realm
    region role scope scopes server service tenant user username vault"""
    )
)

# A value under one of these is an identifier, a hash or data, however random it looks.
_IDENTIFIES = (_DESCRIBES - {"host"}) | _set(
    """accession alphabet ancestor article base baseline blob branch build cd channel chars charset
    checkout checkpoint checksum cid col commit crc dest digest dir doc document doi drive etag
    expected experiment expr filename fingerprint folder form format formula from gdown gdrive
    geohash geom geometry gers guid handle inchi inchikey integrity ipfs job ksuid md mkdir model
    name oid order out package parent path pattern playlist polyline prefix project recipient ref
    regex release request resource resume rev revision sample seed seq sequence sha sheet slug
    smiles snapshot spreadsheet style suffix sweep tag task title trace uid ulid uuid variable
    version video view webmap weights wkb youtube"""
)

# The words that count only beside others, or for some values.
_OTHERS = _UNLOCKS | _ALONE | {"account", "mnemonic", "parola", "phrase", "users"}
_LETTERS = re.compile(r"[^\W\d_]+")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def _words(name: str) -> list[str]:
    """Split a name into words in lower case, and put them into English."""
    # The time to rank a name grows with the square of its length.
    runs = _LETTERS.findall(unicodedata.normalize("NFC", name[-200:]))
    words = (_folded(word) for run in runs for word in _CAMEL.split(run))
    return [_ENGLISH.get(part, part) for word in words for part in _split(word)]


def has_a_name(text: str) -> bool:
    """Check quickly whether a text has a word without which every name is innocent."""
    return any(map(_is_telling, _LETTERS.findall(unicodedata.normalize("NFC", text))))


@lru_cache(maxsize=2**12)
def _is_telling(letters: str) -> bool:
    words = _words(letters)
    return any(word in _RANKS or word in _OTHERS or word.endswith(_PASSWORDS) for word in words)


@lru_cache(maxsize=2**12)
def identifies(key: str) -> bool:
    """Whether a name, such as `run_id` or `sha256`, says that its value is no secret."""
    section, _, own = key.rpartition(".")
    words = _words(own)[-2:]
    if words[-1:] == ["key"]:  # As in `public_key`.
        words.pop()
    elif words[1:] and (words[0] in ("key", "token") or words[0].endswith(_PASSWORDS)):
        return False  # `token_file` may be given the token.
    # Drive's addresses have `/d/ID`, and YouTube's `?v=ID`.
    if key in ("d", "v") or _words(section)[-1:] in (["ids"], ["hashes"], ["checksums"]):
        return True
    return any({word, word.removesuffix("s")} & _IDENTIFIES for word in words[-1:])


def is_setting(name: str) -> bool:
    """Whether a name, such as `--tenant`, is that of something other than a secret."""
    return identifies(name) or not _SETTINGS.isdisjoint(_words(name)[-1:])


@lru_cache(maxsize=2**12)
def rank(key: str) -> Rank:
    """Rank a dotted key, such as `db.password` or `api.key`.

    A key inherits the rank of a section such as `secrets`, unless it is a setting such as `host`.
    """
    parts = [*map(_words, key.split("."))]
    *sections, own = (
        _rank(words, [*above[-1:]]) for above, words in zip([[], *parts], parts, strict=False)
    )
    if _SETTINGS.isdisjoint(parts[-1][-1:]) and _DESCRIBES.isdisjoint(parts[-1]):
        # A section named `token` or `pass` may hold the settings of a tokeniser or a filter.
        return max(
            [own, *(Rank.DOUBTFUL if section == Rank.LIKELY else section for section in sections)]
        )
    return own


def _rank(words: list[str], above: list[str]) -> Rank:
    words = re.sub("mot de pass|parola d ?ordine", "password", " ".join(words)).split()
    if "code" in words[:1] + words[-1:] and not _UNLOCKS.isdisjoint(words[-2:]):
        words = ["token"]
    if words[:1] in (["key"], ["token"]) and words[-1] in _OPENS:  # As in `clave_de_acceso`.
        words = [words[-1], words[0]]
    highest = Rank.INNOCENT if _ALONE.isdisjoint(words[-1:]) else Rank.DOUBTFUL
    for place, word in enumerate(words):
        before, after = words[:place], words[place + 1 :]
        is_id = (word, after) == ("session", ["id"]) or words[place - 1 :] == [
            "access",
            "key",
            "id",
        ]
        own = _of_word(word, [*above, *before][-1:], is_last=not after)
        if not _BEFORE.isdisjoint(before):  # `use_auth_token` takes `true`, or the token.
            own = min(own, Rank.LIKELY if word.endswith(_PASSWORDS) else Rank.DOUBTFUL)
        if not _MISTAKEN.isdisjoint(after[-1:]):
            own = Rank.DOUBTFUL if own > Rank.DOUBTFUL or word == "token" else Rank.INNOCENT
        elif after and after[-1].endswith(("ed", "ing")):  # As in `passwords_checked`.
            own = min(own, Rank.LIKELY)
        elif not (is_id or _AFTER.isdisjoint(after)):
            own = Rank.INNOCENT
        highest = max(highest, own)
    return highest


def _split(word: str) -> list[str]:
    ending = next((ending for ending in _ENDINGS if word.endswith(ending)), "")
    if not ending or word.endswith(_PASSWORDS):
        return [word]
    return [*filter(None, (word.removesuffix(ending), ending))]


def _of_word(word: str, before: list[str], is_last: bool) -> Rank:
    if word.endswith(_PASSWORDS):
        return Rank.CERTAIN
    if word in ("key", "keys", "token", "pass", "pw", "signature"):
        if not _OPENS.isdisjoint(before):
            return Rank.CERTAIN if is_last or word == "key" else Rank.LIKELY
        if not _DESCRIBES.isdisjoint(before):
            return Rank.INNOCENT
    likelihood = _RANKS.get(word, Rank.INNOCENT)
    # In `token_budget` or `pwd_postgis`, the word may only say what the name is about.
    return likelihood if is_last or likelihood != Rank.LIKELY else Rank.DOUBTFUL


# --- Judge a value by its shape, and weigh that together with its name.


class Shape(IntEnum):
    # A switch, a reference to a variable, or a file's path.
    HARMLESS = 0
    # Words, numbers, dates and codes, such as `visit_date` or `T31UFU`.
    PLAIN = 1
    # What a person makes up, such as `Otter1978`.
    INVENTED = 2
    RANDOM = 3


_VOCABULARY = _set(
    """adc anon anonymous ascending auto azure_cli backward basic bearer both browser cache changeme
    cloud daytime default descending digest disabled double dummy enabled env environment evening
    false final forward gcloud google_default iam initial kerberos keyring morning negotiate netrc
    nighttime no none ntlm null oauth oauth2 off on optional placeholder prompt redacted required
    second sigv4 single todo true unset yes"""
)
# Most projects need none of these patterns, so `re` compiles each when it is first used.
_HARMLESS = r"""(?sx)(?:(?i:bearer|basic|token)\ )?(?:\w+:)?(?:
        \$(?:[A-Z_][A-Z0-9_]*|[a-z][a-z_]*|\d)(?:[:/].*)? | \$env:\w+ | \$[({].* | %\w+%
        | `.* | \{\{.* | \{[a-z_]+\}
        | (?:os\.environ|os\.getenv|Sys\.getenv|getenv|getpass|process\.env)\b.*
    )
    | (?:id|name|src|type)=.+ | (?:[A-Z]+_)+(?:KEY|TOKEN|SECRET|PASSWORD|ME|HERE)
    | (?:env|file|fd|vault|keyring|secret|ssm|op|arn):.+ | @[\w./~-]+
    | (?i:your[_-][a-z_-]+|my[_-](?:api[_-])?(?:key|password|secret|token))
    | \#\#[a-z]+ | <[\w|/ -]*> | \[\w*\] | [\W_]* | -?\d{1,3} | -?\d*\.\d+ | [xX]{3,}"""
_FILE = (
    r"(?:[\w+]+://|[A-Z]:)?[\w./\\~=${}-]*\.(?:[a-z][a-z0-9]{1,3}|local|netrc|pgpass|pickle|\w+rc)"
)
_ROOTED = r"(?:~|\.\.?|/[a-z]{2,})/"
_SEPARATORS = r"[\s_\-./\\:,=~]+"
_WORDS = r"(?:[A-Z]{1,5}(?=[A-Z][a-z]{2})|[a-z]{1,24}+)?(?:[A-Z][a-z]{1,20}+){0,5}+"
_PLAIN = r"[^\W\d_]+|\d+|[a-z\d]{1,5}|[A-Z\d]{1,10}|[A-Z]?\d+[A-Z]\d*Z?|[a-z]\d+[a-z]\d+|\d+[a-z]+"
_INVENTED = rf"\d{{0,4}}(?:{_WORDS}|[A-Z]+)\d{{1,8}}(?:[A-Z]?[a-z]{{3,}})?"
_UUID = r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_SERIAL = r"(?=.*[A-Z]\d)(?=.*\d[A-Z])[A-Z\d]{4,6}(?:-[A-Z\d]{4,6}){2,}"
# Letters that are no word: six consonants in a row, or a case that keeps changing.
_GIBBERISH = r"(?i:[b-df-hj-np-tv-xz]{6})|(?:[a-z]{1,2}[A-Z]+){3}|[A-Za-z]{32}"


def shape(value: str) -> Shape:
    if value.lower() in _VOCABULARY or re.fullmatch(_HARMLESS, value):
        return Shape.HARMLESS
    likeliest = max(map(_of_piece, re.split(_SEPARATORS, value)))
    has_folder = "/" in value and "://" not in value
    is_file = re.fullmatch(_FILE, value) and (has_folder or likeliest < Shape.RANDOM)
    if is_file or re.match(_ROOTED, value) or (has_folder and likeliest == Shape.PLAIN):
        return Shape.HARMLESS
    return Shape.RANDOM if re.search(_UUID, value) or re.fullmatch(_SERIAL, value) else likeliest


def _of_piece(piece: str) -> Shape:
    if not piece or (
        re.fullmatch(_PLAIN, piece) and not (len(piece) > 7 and re.search(_GIBBERISH, piece))
    ):
        return Shape.PLAIN
    is_invented = len(piece) < 6 or not (
        re.search(_GIBBERISH, piece)
        or (not re.fullmatch(_INVENTED, piece) and randomness.may_be_random(piece))
    )
    # Brackets and wildcards alone make a pattern or an expression.
    is_pattern = re.fullmatch(r"[A-Za-z*?()\[\]{}<>|+'\"]+", piece) and not piece.isalpha()
    return Shape.PLAIN if is_pattern else Shape.INVENTED if is_invented else Shape.RANDOM


# The last is words with capitals and a number, as in Blue-Otter-78.
_PASSWORD_LIKE = (
    r"[^\W_]{8,64}|(?=.*[!#$%&@])[^\W_][\w!#$%&*?@^+~-]{7,63}|(?:[A-Z][a-z]{3,20}[-_]){1,4}\d{2,4}"
)


def is_password(word: str) -> bool:
    """Whether a word is what the usual rules for passwords make of one, such as `Otter1978`."""
    if not re.fullmatch(_PASSWORD_LIKE, word):
        return False
    kinds = ("[A-Z]", r"\d.*\d", r"[!#$%&@](?![A-Z_]+$)")
    return word != word.upper() and sum(bool(re.search(kind, word)) for kind in kinds) >= 2


def as_written(value: str, quote: str) -> str:
    """Keep `'$X'` from passing for a variable. A shell expands none in single quotes."""
    return value[1:] if quote == "'" and re.fullmatch(r"\$\w+", value) else value


def weigh(name: Rank, value: str) -> bool:
    """The surer the name, the less the value has to look like a secret."""
    return name > Rank.INNOCENT and name + shape(value) > Rank.CERTAIN


_LOGINS = _set("account auth credentials creds login users")
# The plain values that are secrets under names with other meanings. A satellite's pass and a text's
# token are numbers, codes, or words that are short or known, and `pw` may be precipitable water.
_PLAIN_SECRETS = {
    "pass": r"[a-z][a-z-]{5,}(?:-[a-z]+-\d+)?",
    "token": r"[a-z][a-z-]{9,}(?:-[a-z]+-\d+)?|\d{12,}",
    **dict.fromkeys(("auth", "basic auth", "credentials", "creds"), r"[a-z][^\s:]*:[a-z]\w{4,}"),
    **dict.fromkeys(("mnemonic", "seed phrase", "recovery phrase"), r"[a-z]+(?: [a-z]+){3,}"),
    "pw": r"[^\s_/]{5,}",
    "pepper": r"\S{8,}",
    **dict.fromkeys(("pin", "admin pin", "pin code", "user pin", "otp", "totp"), r"\d{4,}"),
}


@lru_cache(maxsize=2**12)
def is_secret(name: str, value: str) -> bool:
    *sections, last = (" ".join(_words(part)) for part in name.split("."))
    # A login may be the user's name, or the password, or both.
    is_login = (
        last in _LOGINS
        or last.endswith(" login")
        or not (_LOGINS.isdisjoint(sections[-1:]) or is_setting(name))
    )
    if is_login and is_password(re.split("[:/]", value)[-1]):
        return last != "account" or ":" in value
    is_certain = last in _PLAIN_SECRETS and re.fullmatch(_PLAIN_SECRETS[last], value)
    return weigh(Rank.CERTAIN if is_certain else rank(name), value)


def named_items(key: str, items: dict[str, Any] | list[Any]) -> Iterator[tuple[str, Any]]:
    """Pair each item with its name, which may be the `--option` before it or the `name` by it."""
    if isinstance(items, dict):
        label = items.get("name", items.get("key"))
        for name, item in items.items():
            last = label if name == "value" and isinstance(label, str) else name
            yield f"{key}.{last}" if key else last, item
    else:
        for before, item in zip([None, *items], items, strict=False):
            name = before if isinstance(before, str) and before.startswith("--") else key
            yield "--pass" if before == "-p" and "-u" in items[:50] else name, item


def is_secret_parameter(key: str, value: Any, exempt: frozenset[str]) -> bool:
    """Judge one value by its dotted key. The config can exempt the key, its end or the value."""
    if type(value) not in (str, int, float) or not is_secret(key, str(value)):
        return False
    return exempt.isdisjoint((key, key.rpartition(".")[2], str(value)))
