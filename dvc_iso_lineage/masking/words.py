"""Find secrets in a command, read as the shell's words."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from dvc_iso_lineage.masking.found import Found
from dvc_iso_lineage.masking.secret_names import Rank, rank
from dvc_iso_lineage.masking.secret_values import Shape, is_secret, shape, weigh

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
# What parts the user from the password, where a program takes both in one word.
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
        # No variable is expanded in single quotes, so there `$X` may be the password itself.
        is_literal = value.quote == "'" and re.fullmatch(r"\$\w+", value.text)
        text = value.text[bool(is_literal) :].rstrip(",)")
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
    option, sign, is_joined, signs_in = "", "", False, False
    has_user = any(word.text in ("-u", "-U", "--user", "--username") for word in words)
    for before, word in pairwise([_Word("", 0, ""), *words]):
        name, text = before.text, word.text
        login = _LOGIN_OPTION.match(text)
        skip = 0 if _LOGIN_OPTION.fullmatch(name) else login.end() if login else None
        if sign and skip is not None and sign in text:
            yield from _of_login(word, skip, sign)
        elif name == option != "" and weigh(Rank.CERTAIN, text):
            yield word.found(name)
            option = ""  # What follows `sshpass -p X` is another program.
        elif text[2:] and text[:2] in (option, "-p" * is_joined):
            yield from [word.found(text[:2], 2)] * weigh(Rank.CERTAIN, text[2:].strip("\"'"))
        elif name == "-b" and sign and "=" in text:
            yield word.found("cookie", text.index("=") + 1)
        elif signs_in and not name.startswith("-"):
            is_mixed = text != text.lower()
            if _looks_secret(text, Shape.INVENTED if is_mixed else Shape.RANDOM, 8):
                yield word.found("login")
        elif name in ("-p", "-k", "-t"):
            is_password = name == "-p" and has_user and not is_joined
            if _looks_secret(
                text, Shape.INVENTED if is_password else Shape.RANDOM, 6 if name == "-p" else 12
            ):
                yield word.found(name)
        program = text.rpartition("/")[2]
        option, sign = _PASSWORD_OPTION.get(program, option), _LOGIN_SIGN.get(program, sign)
        is_joined |= program.startswith(_JOINED) and program.isalnum()
        signs_in |= program.lstrip("-") in _SIGNS_IN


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
