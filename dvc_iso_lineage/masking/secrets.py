"""Find secrets in commands and in other text."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from dvc_iso_lineage.masking import addresses, randomness, suspects
from dvc_iso_lineage.masking.suspects import (
    Rank,
    Secret,
    Shape,
    as_written,
    in_match,
    is_password,
    is_secret,
    rank,
    shape,
    weigh,
)

# --- Find secrets in a command, read as the shell's words.

_QUOTED = re.compile(r"""'[^']*+'|"(?:[^"\\]|\\.)*+\"""", re.DOTALL)
_WORD = re.compile(rf"(?P<end>[;&|\n]+)|(?:{_QUOTED.pattern}|\\.|[^\s;&|<>])++", re.DOTALL)
_OPTION = re.compile(r"--.*|-[a-zA-Z]{0,2}|-[a-z_]+(?:=.*)?")
_NAME = re.compile(r"-{0,2}[^\W\d][\w.-]*")
# In `python -u run.py`, the option takes no user, so it is left out of the words.
_UNBUFFERED = re.compile(r"""-u\s+[^\s;&|]+\.py["']?(?![^\s;&|<>])""")
# How often to look for a command within quotes, as in `ssh host "sh -c '...'"`.
_DEPTH = 3

# The short option that takes a password, for programs in which it always does.
_PASSWORD_OPTION = {
    **dict.fromkeys("login mongo mongodump mongoexport mongoimport mongosh sshpass".split(), "-p"),
    **dict.fromkeys("bcp isql mosquitto_pub mosquitto_sub sqlcmd unzip zip".split(), "-P"),
    "ldapsearch": "-w",
    "openssl": "-k",
    "redis-cli": "-a",
}
# These take it only in the same word, and otherwise ask for it.
_JOINED = ("7z", "mariadb", "mysql", "rar", "unrar")
# The sign between the user and the password, where a program takes both in one word.
_LOGIN_SIGN = {"curl": ":", "http": ":", "https": ":", "lftp": ",", "smbclient": "%"}
_LOGIN_OPTION = re.compile(r"(?:-[a-zA-Z]{0,5}[uU]|-a|--(?:proxy-)?user)$|-[uU]|--user=")
_SIGNS_IN = frozenset("alias auth authenticate login signin".split())

# The words for a user, in each of our languages.
_USERS = """benutzer benutzername gebruiker gebruikersnaam login user username usuario utente
    utilisateur""".split()
_NAME_OF_USER = rf"(?i:(?<![a-z])(?:{'|'.join(_USERS)}|uid|user[_ -]?(?:name|id)))"
# A password may follow the values of these too, although they need not be private.
_ACCOUNTS = [*_USERS, "account", "email"]
_BEFORE_USER = rf"-[uU]|(?i:(?:--[\w-]{{0,30}}?|[/-])?(?:{'|'.join(_ACCOUNTS)}))"
# After `-u USER -p`, these are more often another option, a port or a mode.
_NO_PASSWORD = r"-.*|[\d:.]{,21}|[a-z]{,8}|EPSG:\d+"
# A user's name and a password often follow a host, or a script with such a name.
_BEFORE_LOGIN = (
    r"[\w+]+://[^/]+/?|(?:[\w-]+\.)+(?:org|com|net|edu|gov|int|internal|local|lan)(?::\d+)?"
    r"|(?=.*(?:download|fetch|get_|upload|login|connect))\S+\.\w{1,3}"
)


class _Word(NamedTuple):
    """A word without the quotes around it."""

    text: str
    start: int
    quote: str

    def secret(self, name: str, skip: int = 0) -> Secret:
        inner = _word(self.text[skip:], self.start + skip) if skip else self
        return Secret(inner.start, inner.start + len(inner.text), name)


def _word(text: str, start: int) -> _Word:
    return (
        _Word(text[1:-1], start + 1, text[0]) if _QUOTED.fullmatch(text) else _Word(text, start, "")
    )


def _find_in_words(text: str, offset: int = 0, depth: int = _DEPTH) -> Iterator[Secret]:
    commands: list[list[_Word]] = [[]]
    piped = set()
    for match in _WORD.finditer(text):
        if match["end"]:
            if match["end"].strip() == "|":
                piped.add(len(commands) - 1)
            commands.append([])
            continue
        if _UNBUFFERED.match(text, match.start()):
            continue
        commands[-1].append(_word(match[0], offset + match.start()))
        for quoted in _QUOTED.finditer(match[0]) if depth and " " in match[0] else ():
            yield from _find_in_words(
                quoted[0][1:-1], offset + match.start() + quoted.start() + 1, depth - 1
            )
    for place, words in enumerate(commands):
        yield from _after_names(words)
        yield from _of_programs(words)
        yield from _beside_users(words)
        yield from _written(words)
        yield from _piped(words, commands[place + 1]) if place in piped else ()


def _after_names(words: list[_Word]) -> Iterator[Secret]:
    """Find `--password X`, and `password X` as SQL, .netrc and `--config` have it."""
    for place, (name, value) in enumerate(pairwise(words)):
        if not _NAME.fullmatch(name.text) or (_OPTION.fullmatch(value.text) and not value.quote):
            continue
        earlier = {word.text for word in words[max(place - 3, 0) : place]}
        # As in `-p db_password X`, where an option takes a name and its value.
        is_pair = place > 0 and words[place - 1].text.startswith("-") and "_" in name.text
        is_set = value.quote or is_pair or earlier & {"--config", "login", "modify", "set"}
        text = as_written(value.text, value.quote).rstrip(",)")
        if name.text.startswith("-"):
            is_found = is_secret(name.text, text)
        else:  # It may be a word of a sentence, or a file's name.
            likelihood = Rank.INNOCENT if "." in name.text and not is_set else rank(name.text)
            is_found = "=" not in text.rstrip("=") and weigh(
                likelihood if is_set else min(likelihood, Rank.LIKELY), text
            )
        if is_found:
            yield value.secret(name.text)


def _beside_users(words: list[_Word]) -> Iterator[Secret]:
    """Find the password in `-u USER X`, `HOST USER X`, `USER@HOST -p X` and `--login USER:X`."""
    texts = ["", "", "", *(word.text for word in words)]
    has_login = any(_is_login(text) or text in ("-h", "-H", "--host") for text in texts)
    is_joined = any(text.rpartition("/")[2].startswith(_JOINED) for text in texts)
    options = ["-p"] if "mkdir" not in texts and not is_joined else []
    options += "-P -k -K -w -W -x".split() if has_login else []
    for place, word in enumerate(words):
        *earlier, before = texts[place : place + 3]
        if re.fullmatch(_BEFORE_USER, before) or before == "-a":
            user = re.match(r"[\w.@\\-]+[:,%/]", word.text)
            if user and is_password(word.text[user.end() :]):
                yield word.secret("password", user.end())
        elif before in ("-p", "-P") and earlier[0] in ("-u", "-U") and not is_joined:
            if weigh(Rank.CERTAIN, word.text) and not re.fullmatch(_NO_PASSWORD, word.text):
                yield word.secret(before)
        elif is_password(word.text) and not _is_login(word.text):
            if before.startswith("-"):
                is_beside = before in options
            elif "." in before:  # An address is a user's name, but a file is none.
                is_beside = "@" in before and not earlier[-1].endswith(("mail", "ssh"))
            else:
                reach = earlier if before == "using" else earlier[1:]
                near = (*reach, before, *texts[place + 4 : place + 5])
                is_beside = any(map(_is_login, near)) or bool(
                    re.fullmatch(_BEFORE_LOGIN, earlier[-1])
                )
            if is_beside:
                yield word.secret("password")


def _is_login(word: str) -> bool:
    return bool(re.match(rf"(?:{_BEFORE_USER})(?:[=:]|$)|[\w.+-]+@[\w-]+\.\w", word))


def _of_programs(words: list[_Word]) -> Iterator[Secret]:
    """Find the secrets that only the program, or the options around them, give away."""
    command = _Command(any(word.text in ("-u", "-U", "--user", "--username") for word in words))
    for before, word in pairwise([_Word("", 0, ""), *words]):
        yield from command.secrets_in(word, before.text)
        command.note(word.text.rpartition("/")[2])


class _Command:
    """What the words so far say of a command. Any may name a program, as after `sudo` or `ssh`."""

    def __init__(self, has_user: bool) -> None:
        self._has_user = has_user
        # From the tables above, for the last program that was in them.
        self._password_option = self._login_sign = ""
        self._is_joined = self._signs_in = False

    def note(self, program: str) -> None:
        self._password_option = _PASSWORD_OPTION.get(program, self._password_option)
        self._login_sign = _LOGIN_SIGN.get(program, self._login_sign)
        self._is_joined |= program.startswith(_JOINED) and program.isalnum()
        self._signs_in |= program.lstrip("-") in _SIGNS_IN

    def secrets_in(self, word: _Word, before: str) -> Iterator[Secret]:
        """Judge a word by the first form that fits it. Each has an example."""
        text, option, sign = word.text, self._password_option, self._login_sign
        if sign and sign in text and (start := _login_start(text, before)) is not None:
            yield from _of_login(word, start, sign)  # curl -u USER:X
        elif option and before == option and weigh(Rank.CERTAIN, text):  # sshpass -p X
            self._password_option = ""  # What follows is another program.
            yield word.secret(option)
        elif text[2:] and text[:2] in (option, "-p" if self._is_joined else ""):  # mysql -pX
            if weigh(Rank.CERTAIN, text[2:].strip("\"'")):
                yield word.secret(text[:2], 2)
        elif sign and before == "-b" and "=" in text:  # curl -b NAME=X
            yield word.secret("cookie", text.index("=") + 1)
        elif self._signs_in and not _takes_a_setting(before):  # wandb login X
            if _looks_secret(text, Shape.RANDOM if text == text.lower() else Shape.INVENTED, 8):
                yield word.secret("login")
        elif before in ("-p", "-k", "-t"):  # ANY -u USER -p X
            has_user = before == "-p" and self._has_user and not self._is_joined
            least = Shape.INVENTED if has_user else Shape.RANDOM
            if _looks_secret(text, least, 6 if before == "-p" else 12):
                yield word.secret(before)


def _takes_a_setting(word: str) -> bool:
    return word.startswith("-") and (len(word) == 2 or suspects.is_setting(word))


def _login_start(text: str, before: str) -> int | None:
    """Find where a login starts in a word, if its option is the word before or is joined to it."""
    if _LOGIN_OPTION.fullmatch(before):
        return 0
    return joined.end() if (joined := _LOGIN_OPTION.match(text)) else None


def _looks_secret(text: str, least: Shape, length: int) -> bool:
    is_other = text.startswith("-") or re.search(r"[:=].|\s", text.rstrip("="))
    return not is_other and len(text) >= length and shape(text) >= least


def _of_login(word: _Word, skip: int, sign: str) -> Iterator[Secret]:
    """With no password, as in `curl -u KEY:`, the user's name is the secret."""
    start, end, _ = word.secret("", skip)
    user, _, password = word.text[start - word.start : end - word.start].partition(sign)
    if weigh(Rank.CERTAIN, password):
        yield Secret(end - len(password), end, "password")
    if len(user) >= 16 and weigh(Rank.DOUBTFUL, user):
        yield Secret(start, start + len(user), "login")


def _written(words: list[_Word]) -> Iterator[Secret]:
    """Find `echo X > token.txt`, in which the file's name is the name of the value."""
    if len(words) == 3 and words[0].text == "echo" and not re.search("[ :=].", words[1].text):
        name = words[2].text.rpartition("/")[2].lstrip(".").partition(".")[0]
        if weigh(min(rank(name), Rank.LIKELY), words[1].text):
            yield words[1].secret(name)


def _piped(sender: list[_Word], receiver: list[_Word]) -> Iterator[Secret]:
    """Find what `echo X | PROGRAM` types in for a user."""
    if sender[1:] and sender[0].text in ("echo", "printf"):
        text = sender[-1].text
        last = re.split(r"\\n|[: ]", text.removesuffix("\\n"))[-1]
        is_asked = any(word.text.endswith(("-stdin", "--with-token")) for word in receiver)
        if weigh(Rank.CERTAIN, text) if is_asked else is_password(last):
            yield sender[-1].secret("password")


# --- Find secrets in text. Every pattern is anchored or bounded, so the time is linear.

# The forms that give a secret away with no name, by what they are.
_FORMS = {
    "password": (
        # The user part of a URL. A password can hold an unescaped @ or /.
        r"""://(?P<e>[^\s/:@]{0,200}+:(?!\d{1,5}[/?])[^\s@]{0,500}+(?:@[^\s?,;|"']{0,200})?)@""",
        r"(?i:https?|s?ftps?)://(?P<e>[^\s/:@?]{1,200}+@[^\s/:@?]{1,200}+:[^\s/]{1,500})@",
        r"(?i:\b(?:oci|odbc|georaster|thin):|\b(?:sqlplus|sqlldr|expdp) +(?:-\w+ +)?)"
        r"""\w{1,100}[/,](?P<e>[^\s@,"']{1,200})""",
        r"""<<< ?["']?(?P<e>[A-Z][A-Za-z]{4,40}+\d{2,8}+[^\s"']*)""",
        # A line of .pgpass
        r"""(?<![^\s"'])[\w.*-]{1,200}+:(?:\d{4,5}|\*):[A-Za-z*][\w-]{0,60}+:"""
        r"""[A-Za-z*][\w.-]{0,60}+:(?P<e>[^\s"']+)""",
        # Words, a number and a sign, as in Otter1978!, are nothing but a password.
        r"""(?<![^\s"'=:,])"""
        r"""(?P<e>[A-Z][^\W_]{5,30}?(?:\d[!#]{1,3}|[!#]\d{2,4}[!#]?))(?![^\s"',;])""",
        r"(?<![\w/])(?!mailto)\w{1,100}:(?P<e>[^\s@/]{1,200})@(?:tcp\(|(?!sha\d)[a-z][\w-]{0,60}[.:]\w)",
        r"(?<![\w/])[a-z]\w{0,100}+[:/]\"?(?P<e>[A-Z][^\s@/:]{4,60}\d[!#]?)\"?@(?![\w-]+\.\w|sha\d)[a-z/]",
        r"(?i:identified by) +[\"']?(?P<e>[^\s\"';]+)",
    ),
    "token": (
        r"(?i:https?)://(?P<e>[^\s/:@?]{16,500}+)@(?![^\s/@?]{0,200}@)",
        r"\b(?i:bearer) +(?P<e>[\w.~+/=-]{16,})",
        r"(?:hooks\.slack\.com/services|/webhook(?:s|b2)|hc-ping\.com)/(?P<e>[\w/@-]+)",
        r"(?i:/(?:(?:api[_-]?)?key|token)/)(?P<e>(?=[a-zA-Z-]{0,40}\d)[\w-]{16,}+)(?!\.)",
        r"/api/\w{1,30}/(?:csv|kml)/(?P<e>[0-9a-f]{32})/",  # NASA's FIRMS
        # Sentinel Hub takes an instance's id as the login for its OGC services.
        r"(?:sentinel-hub\.com|dataspace\.copernicus\.eu)/ogc/\w{3,4}/(?P<e>[0-9a-f-]{36})",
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
    r"""|(?:ssh|sftp|file)://[^\s/]{1,200})"""
    # In a nested home, such as /gpfs/home, the user name must look like a folder, not a file.
    r"""(?:~(?P<c>[a-z][\w.-]{1,40}+)(?=/)"""
    r"""|/(?:home\d?|homes|[Uu]sers|run/media)/(?P<e>[^\s/"':;,)]++)"""
    r"""|(?:/[\w.-]{1,40}){1,3}?/(?:home\d?|homes|Users|(?:(?<=scratch/)|(?<=fs/))users)/"""
    r"""(?P<b>[^\s/"':;,).]++(?!\.)|[\w.-]++(?=/)))"""
    r"""|hdfs://[^\s/]{0,200}/user/(?P<d>[^\s/"':;,)]++)"""
    r"""|\b[A-Za-z]:[\\/]{1,2}(?i:users)[\\/]{1,2}(?P<a>[^\\/"':;\n]{1,40}(?=[\\/])|[^\s\\/"':;]++)"""
)
# These are the same on every machine of their kind.
_SHARED_HOMES = "Public Shared ec2-user hive jovyan linuxbrew rstudio runner ubuntu vscode".split()
_OF_FORMS = """:// oci: odbc: georaster: thin: sqlplus sqlldr expdp @tcp identified hook hc-ping
    /bot /api/ home users akia asia aiza ya. plak eyj xox ghp_ gho_ ghs_ ghu_ ghr_ pypi- _live_ hf_
    npm_ dapi sk- -stdin run/media ~ ! # % \\ :*: | <<< connect ftp client""".split()
# What has no name and is not random holds one of these, once its digits are taken out.
_HINTS = {
    *(*_OF_FORMS, *addresses.HINTS, *_LOGIN_SIGN, *_SIGNS_IN, '"-u', "/user"),
    *(f" -{letter}" for letter in "ahkptuw"),
    *(f"-{name}" for name in _ACCOUNTS),
    # Our own fields have some of these names, so the sign after them is part of the hint.
    *(name + sign for name in _ACCOUNTS for sign in " =:"),
}
# A line of .pgpass, and a word with a capital and digits after a user's name.
_FORM_HINT = re.compile(r":\d{4,5}:[A-Za-z*]|[a-z][ /:]\"?[A-Z][A-Za-z]{3,40}+\d\d")
_NO_DIGITS = str.maketrans("", "", "0123456789")


def may_hold_one(text: str) -> bool:
    """Check quickly whether a text needs a closer look. Which digits it has makes no difference."""
    bare = '"' + text.translate(_NO_DIGITS).lower()
    return (
        any(map(bare.__contains__, _HINTS))
        or bool(addresses.AT_HINT.search(bare) or _FORM_HINT.search(text))
        or suspects.has_a_name(text)
        or any(randomness.words_in(text))
    )


_USER = r"(?P<e>[^\W\d][\w@\\-]{1,100}+(?:\.(?!py|sh)[\w@-]{1,40}+){0,4}+)"
_USER_FORMS = (
    rf"""(?:(?<!\S)(?:-[uU]|--[\w-]{{0,30}}?{_NAME_OF_USER}) +|{_NAME_OF_USER}(?:=|["']: ?))"""
    rf"""["']?{_USER}(?![./])""",
    # Oracle's USER/PASSWORD@, and HOST USER PASSWORD.
    rf"(?<![\w/.-]){_USER}(?=/[^\s/@]{{1,200}}@)",
    rf"""\.(?:org|com|net|edu|gov|int)(?::\d+)?/? +{_USER}(?= +["']?[A-Z])""",
)


def users(text: str) -> Iterator[Secret]:
    """Find the names of users. Beside a secret, such a name is the other half of a login."""
    return (in_match(match, "login") for form in _USER_FORMS for match in re.finditer(form, text))


def names_a_user(key: str) -> bool:
    return bool(re.search(f"{_NAME_OF_USER}$", key))


def find(text: str) -> Iterator[Secret]:
    from dvc_iso_lineage.masking import pairs  # Most projects have no text that gets this far.

    forms = [(name, pattern) for name, patterns in _FORMS.items() for pattern in patterns]
    for name, pattern in (*forms, ("home folder", _HOME)):
        for match in re.finditer(pattern, text):
            secret = in_match(match, name)
            # In `user:$PASSWORD`, only the user is private.
            is_shared = name == "home folder" and text[secret.start : secret.end] in _SHARED_HOMES
            if not (is_shared or _REFERENCE.fullmatch(text, secret.start, secret.end)):
                yield secret
    yield from pairs.find(text)
    yield from _find_in_words(text)
