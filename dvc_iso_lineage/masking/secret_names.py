"""Judge by its name how likely a value is to be a secret."""

import re
from enum import IntEnum
from functools import lru_cache


class Rank(IntEnum):
    INNOCENT = 0
    # Such as `map_key`. Only a value that looks random is a secret.
    DOUBTFUL = 1
    # Such as `token`. Any value but plain words and numbers is a secret.
    LIKELY = 2
    CERTAIN = 3


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# These count at the end of a word too, as in PGPASSWORD.
_PASSWORDS = _set(
    """apikey apikeys passcode passphrase passwd password passwords secret secrets sshpass userpwd
    contrasena contraseña haslo hasło heslo kennwort losenord lösenord motdepasse passord passwort
    salasana senha wachtwoord пароль 密码 密碼 密钥 パスワード 비밀번호"""
)
_RANKS = {
    **dict.fromkeys(_set("mdp pw pwd"), Rank.CERTAIN),
    **dict.fromkeys(
        _set(
            """auth authentication authorization bearer cookie cookies credential credentials creds
            jwt pass token"""
        ),
        Rank.LIKELY,
    ),
    **dict.fromkeys(
        _set("appid hmac key keys pat sas sessid session sessionid sig signature tokens"),
        Rank.DOUBTFUL,
    ),
}
_ENDINGS = ("token", "key", "keys", "pass", "pwd", "pw", "sessid", "sessionid")
# Before `key`, `token` or `pass`, these words show that it grants access.
_OPENS = _set(
    """access account admin api app application auth bearer client consumer database db decryption
    encryption ftp licence license login mail master mysql oauth pg postgres private proxy refresh
    root sas sftp signing smtp ssh subscription user"""
)
# These show that it does not, as in `sort_key`.
_DESCRIBES = _set(
    """asset band bos by cache cell class cls collection column content data dataset dedup eos
    feature field file foreign grid group hash host id idempotency image index input item join
    label layer lookup mask merge object output pad partition primary product pub public quad
    record row run scene sep shard sort special species spectral split station stop surrogate
    table taxon tile unique unk unknown"""
)
# With one of these before or after it, a word such as `password` names a switch, a place or a
# setting, and not the secret itself.
_BEFORE = _set("ask has max min n no num per prompt require skip use with without")
_AFTER = _set(
    """arn backend cmd col column command count dir enabled endpoint env expires expiry field file
    filename format header helper id ids len length lifetime limit manager method mode name names
    path pattern policy prefix prompt provider ref required scheme size source stdin store timeout
    ttl type uri url var variable version"""
)
_SETTINGS = _AFTER | _set(
    """account bucket database db domain email host kind login port profile project realm region
    role scope scopes server service tenant user username vault"""
)

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+")

# Every name that is not innocent holds one of these.
HINTS = _PASSWORDS.union(_RANKS, ["passe"])


@lru_cache(maxsize=2**12)
def rank(key: str) -> Rank:
    """Rank a dotted key, such as `db.password` or `api.key`.

    A key inherits the rank of a section such as `secrets`, unless it is a setting such as `host`.
    """
    parts = [[word.lower() for word in _WORD.findall(part)] for part in key.split(".")]
    *sections, own = (
        _rank(words, [*above[-1:]]) for above, words in zip([[], *parts], parts, strict=False)
    )
    if _SETTINGS.isdisjoint(parts[-1][-1:]) and _DESCRIBES.isdisjoint(parts[-1]):
        # A section named `token` or `pass` may hold the settings of a tokeniser or a filter.
        return max([own, *(Rank.DOUBTFUL if each == Rank.LIKELY else each for each in sections)])
    return own


def _rank(words: list[str], above: list[str]) -> Rank:
    if "motdepasse" in "".join(words):
        words = ["password", *words[words.index("passe") + 1 :]] if "passe" in words else words
    words = [part for word in words for part in _split(word)]
    found = Rank.INNOCENT
    for place, word in enumerate(words):
        before, after = words[:place], words[place + 1 :]
        is_id = (word, after) == ("session", ["id"]) or words[place - 1 :] == [
            "access",
            "key",
            "id",
        ]
        if is_id or (_BEFORE.isdisjoint(before) and _AFTER.isdisjoint(after)):
            found = max(found, _of_word(word, [*above, *before][-1:], is_last=not after))
    return found


def _split(word: str) -> list[str]:
    ending = next((each for each in _ENDINGS if word.endswith(each)), "")
    is_one_word = not ending or word.endswith((*_PASSWORDS,))
    stem = word.removesuffix(ending)
    # "Bypass" and "overpass" are no kind of pass.
    is_one_word = is_one_word or (ending in ("pass", "pw") and stem not in _OPENS)
    return [word] if is_one_word else [*filter(None, (stem, ending))]


def _of_word(word: str, before: list[str], is_last: bool) -> Rank:
    if word.endswith((*_PASSWORDS,)):
        return Rank.CERTAIN
    if word in ("key", "keys", "token", "pass", "signature"):
        if not _OPENS.isdisjoint(before):
            return Rank.CERTAIN if is_last or word == "key" else Rank.LIKELY
        if not _DESCRIBES.isdisjoint(before):
            return Rank.INNOCENT
    found = _RANKS.get(word, Rank.INNOCENT)
    # In `token_budget` or `pwd_postgis`, the word may only say what the name is about.
    return found if is_last or found != Rank.LIKELY else Rank.DOUBTFUL
