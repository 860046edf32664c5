"""Find secrets in a command, read as the shell's words."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from dvc_iso_lineage.masking.found import Found
from dvc_iso_lineage.masking.secret_names import Rank, rank
from dvc_iso_lineage.masking.secret_values import Shape, as_written, is_secret, shape, weigh

_QUOTED = re.compile(r"""'[^']*+'|"(?:[^"\\]|\\.)*+\"""", re.DOTALL)
_WORD = re.compile(rf"(?P<end>[;&|\n]+)|(?:{_QUOTED.pattern}|\\.|[^\s;&|<>])++", re.DOTALL)
_OPTION = re.compile(r"--.*|-[a-zA-Z]{0,2}|-[a-z_]+(?:=.*)?")
_NAME = re.compile(r"-{0,2}[^\W\d][\w.-]*")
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

HINTS = frozenset([*_LOGIN_SIGN, *_SIGNS_IN, *(f" -{each}" for each in "akptuw")])


class _Word(NamedTuple):
    """A word without the quotes around it."""

    text: str
    start: int
    quote: str

    def found(self, name: str, skip: int = 0) -> Found:
        inner = _word(self.text[skip:], self.start + skip) if skip else self
        return Found(inner.start, inner.start + len(inner.text), name)


def _word(text: str, start: int) -> _Word:
    return (
        _Word(text[1:-1], start + 1, text[0]) if _QUOTED.fullmatch(text) else _Word(text, start, "")
    )


def find(text: str, offset: int = 0, depth: int = _DEPTH) -> Iterator[Found]:
    commands: list[list[_Word]] = [[]]
    for match in _WORD.finditer(text):
        if match["end"]:
            commands.append([])
            continue
        commands[-1].append(_word(match[0], offset + match.start()))
        for quoted in _QUOTED.finditer(match[0]) if depth and " " in match[0] else ():
            yield from find(quoted[0][1:-1], offset + match.start() + quoted.start() + 1, depth - 1)
    for before, words in pairwise([[], *commands]):
        yield from _after_names(words)
        yield from _of_programs(words)
        if any(word.text.endswith(("-stdin", "--with-token")) for word in words):
            yield from _piped(before)


def _after_names(words: list[_Word]) -> Iterator[Found]:
    """Find `--password X`, and `password X` as SQL, .netrc and `--config` have it."""
    for place, (name, value) in enumerate(pairwise(words)):
        if not _NAME.fullmatch(name.text) or (_OPTION.fullmatch(value.text) and not value.quote):
            continue
        earlier = {word.text for word in words[max(place - 3, 0) : place]}
        is_set = value.quote or earlier & {"--config", "login", "modify", "set"}
        text = as_written(value.text, value.quote).rstrip(",)")
        if name.text.startswith("-"):
            is_found = is_secret(name.text, text)
        else:  # It may be a word of a sentence, or a file's name.
            found = Rank.INNOCENT if "." in name.text and not is_set else rank(name.text)
            is_found = "=" not in text.rstrip("=") and weigh(
                found if is_set else min(found, Rank.LIKELY), text
            )
        if is_found:
            yield value.found(name.text)


def _of_programs(words: list[_Word]) -> Iterator[Found]:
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

    def secrets_in(self, word: _Word, before: str) -> Iterator[Found]:
        """Judge a word by the first form that fits it. Each has an example."""
        text, option, sign = word.text, self._password_option, self._login_sign
        if sign and sign in text and (start := _login_start(text, before)) is not None:
            yield from _of_login(word, start, sign)  # curl -u USER:X
        elif option and before == option and weigh(Rank.CERTAIN, text):  # sshpass -p X
            self._password_option = ""  # What follows is another program.
            yield word.found(option)
        elif text[2:] and text[:2] in (option, "-p" if self._is_joined else ""):  # mysql -pX
            if weigh(Rank.CERTAIN, text[2:].strip("\"'")):
                yield word.found(text[:2], 2)
        elif sign and before == "-b" and "=" in text:  # curl -b NAME=X
            yield word.found("cookie", text.index("=") + 1)
        elif self._signs_in and not before.startswith("-"):  # wandb login X
            if _looks_secret(text, Shape.RANDOM if text == text.lower() else Shape.INVENTED, 8):
                yield word.found("login")
        elif before in ("-p", "-k", "-t"):  # ANY -u USER -p X
            is_password = before == "-p" and self._has_user and not self._is_joined
            least = Shape.INVENTED if is_password else Shape.RANDOM
            if _looks_secret(text, least, 6 if before == "-p" else 12):
                yield word.found(before)


def _login_start(text: str, before: str) -> int | None:
    """Find where a login starts in a word, if its option is the word before or is joined to it."""
    if _LOGIN_OPTION.fullmatch(before):
        return 0
    return joined.end() if (joined := _LOGIN_OPTION.match(text)) else None


def _looks_secret(text: str, least: Shape, length: int) -> bool:
    is_other = text.startswith("-") or re.search(r"[:=].|\s", text.rstrip("="))
    return not is_other and len(text) >= length and shape(text) >= least


def _of_login(word: _Word, skip: int, sign: str) -> Iterator[Found]:
    """With no password, as in `curl -u KEY:`, the user's name is the secret."""
    start, end, _ = word.found("", skip)
    user, _, password = word.text[start - word.start : end - word.start].partition(sign)
    if weigh(Rank.CERTAIN, password):
        yield Found(end - len(password), end, "password")
    if len(user) >= 16 and weigh(Rank.DOUBTFUL, user):
        yield Found(start, start + len(user), "login")


def _piped(words: list[_Word]) -> Iterator[Found]:
    if words[1:] and words[0].text in ("echo", "printf") and weigh(Rank.CERTAIN, words[-1].text):
        yield words[-1].found("password")
