"""Mask what is private in anything that is published, stored or printed."""

import json
import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import Any, TypeVar
from urllib.parse import quote

import msgspec
from msgspec import Struct, structs

from dvc_iso_lineage.masking import addresses, noise, patterns, randomness, secrets
from dvc_iso_lineage.masking.suspects import Secret, identifies, is_secret_parameter, named_items
from dvc_iso_lineage.model.config import Mask
from dvc_iso_lineage.model.content import MASK, Hash, Values, leaves
from dvc_iso_lineage.model.lineage import Lineage, Step
from dvc_iso_lineage.model.snapshot import Snapshot, comparable

# --- Collect a project's secret values, and find them in a time that their number does not change.

# Python's parser of patterns is recursive. This many choices tell any real secrets apart.
_MAX_NESTING = 20

_json = json.JSONEncoder(ensure_ascii=False).encode


def values_in(snapshot: Snapshot, exempt: frozenset[str]) -> set[str]:
    """Collect the secret values of a project's parameters and variables, current and locked."""
    holders = [
        *(stage.params for stage in snapshot.stages.values()),
        *snapshot.current_params.values(),
    ]
    # Many stages share one map of parameters, which is searched once.
    maps = {id(values): values for holder in holders for values in holder.values()}
    secret = {value for values in maps.values() for value in _secret_values(values, exempt)}
    for address, definition in snapshot.definitions.items():
        if used := set(_secret_values(definition.variables, exempt)):
            secret |= used
            stage = snapshot.stages.get(address)
            if stage and stage.commands != definition.commands:
                secret.update(_former(definition.commands, stage.commands, used))
    # A path under a name such as `credentials` says where the secret is, not what.
    return secret and secret - {
        dep.path for stage in snapshot.stages.values() for dep in stage.deps
    }


def _secret_values(value: Any, exempt: frozenset[str], key: str = "") -> Iterator[str]:
    if isinstance(value, (dict, list)):
        for name, item in named_items(key, value):
            yield from _secret_values(item, exempt, name) if item else ()
    elif is_secret_parameter(key, value, exempt):
        yield str(value)


def _identifiers(value: Any, key: str = "") -> Iterator[str]:
    if isinstance(value, (dict, list)):
        for name, item in named_items(key, value):
            yield from _identifiers(item, name)
    elif isinstance(value, str) and identifies(key) and "://" not in value:
        yield value


def _former(defined: tuple[str, ...], locked: tuple[str, ...], values: set[str]) -> Iterator[str]:
    """Yield a changed secret's old value: the words in its place in the locked command."""
    from difflib import SequenceMatcher

    now, then = " ".join(defined).split(), " ".join(locked).split()
    for change, start, end, old_start, old_end in SequenceMatcher(None, now, then).get_opcodes():
        if change == "replace" and any(value in " ".join(now[start:end]) for value in values):
            yield from then[old_start:old_end]


def spellings(value: str) -> set[str]:
    quoted = shlex.quote(value).removeprefix("'").removesuffix("'")
    return {value, quoted, quote(value, safe="", errors="surrogateescape"), _json(value)[1:-1]}


def in_text(forms: Iterable[str]) -> re.Pattern[str]:
    """Make a pattern that matches the longest of the forms at each place."""
    return re.compile(_any_of([*forms], _if_whole))


def in_json(forms: Iterable[str]) -> re.Pattern[bytes]:
    """Make a pattern that matches in any JSON that holds one of the forms."""
    pattern = _any_of([_json(form)[1:-1] for form in forms], lambda _: "")
    return re.compile(pattern.encode(errors="surrogatepass"))


def _if_whole(form: str) -> str:
    """Give what must hold at the end of a secret. A short or plain one must be a whole word."""
    is_distinct = len(form) >= 8 and not (form.isalpha() and form.islower())
    return "" if is_distinct else rf"(?<![^\W_](?s:.{{{len(form)}}}))(?![^\W_])"


def _any_of(forms: list[str], end: Callable[[str], str], start: int = 0, depth: int = 0) -> str:
    """Nest the forms by their beginnings, as `re` would try a flat list one by one."""
    if len(forms) == 1 or depth == _MAX_NESTING:
        longest_first = sorted(forms, key=len, reverse=True)
        return "|".join(re.escape(form[start:]) + end(form) for form in longest_first)
    first, last, fork = min(forms), max(forms), start
    while fork < len(first) and first[fork] == last[fork]:
        fork += 1
    groups = defaultdict(list)
    for form in forms:
        groups[form[fork : fork + 1]].append(form)
    # In reverse, a form that ends here comes after those that go on.
    choices = (_any_of(groups[key], end, fork, depth + 1) for key in sorted(groups, reverse=True))
    return f"{re.escape(first[start:fork])}(?:{'|'.join(choices)})"


# --- Mask secrets and user names in anything that is published, stored or printed.

Value = TypeVar("Value")

# Shorter secrets would match all over the text, so they are masked only next to their names.
MIN_SECRET = 4
# How many structs are checked at once. A whole lineage would take as much memory as its XML.
_BATCH = 100
# Fields that name a step or a file. Different names never get the same masked text.
_NAMES = frozenset("id path producer step subject used_by paths stage words".split())
# Fields that we computed. They are never masked, since a pattern could corrupt them.
_OURS = frozenset(
    {"signature", "bound_to", "fingerprint", "commit", "locked_in", "found", "code", "case"}
)

# Fields that their author wrote in order to publish them.
_PROSE = frozenset({"title", "licence", "organisation", "email", "reason", "user", "host"})

# A receipt's own field. Its name hints at a secret, so no receipt would pass the quick check.
_OUR_SIGNATURE = re.compile(rb'"signature":"[0-9a-f]{32}"(?=,"time":)')
# By itself, a hash or a UUID is a secret only under a name, and the quick check sees the name.
_HASH = re.compile(rb'":"[0-9a-f]{8}(?:[0-9a-f]{24}(?:\.dir)?|(?:-[0-9a-f]{4}){4}[0-9a-f]{8})"')
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_REST_OF_ADDRESS = re.compile(r"^[@.][\w.-]*\w")
_NAMES_A_HOST = re.compile(f"{addresses.NAME_OF_HOST}$", re.IGNORECASE)


class Masker:
    def __init__(
        self,
        config: Mask,
        values: Iterable[str] = (),
        names: Callable[[], Iterable[str]] = tuple,
        public: Callable[[], Iterable[str]] = tuple,
    ) -> None:
        """Make a masker.

        `values` are known to be secret wherever they appear. `names` gives the project's stages
        and paths in a fixed order, and is called only if a name has to be masked. `public` gives
        the paths, hashes and identifiers that account for a word that looks random.
        """
        self._exempt = frozenset(config.exempt)
        self._patterns = patterns.Patterns(config.patterns) if config.patterns else None
        secret = {value for value in values if len(value) >= MIN_SECRET} - self._exempt
        forms = {form for value in secret for form in spellings(value)}
        self._in_text = in_text(forms) if forms else None
        self._in_json = in_json(forms) if forms else None
        self._texts: dict[str, str] = {}
        self._numbered = cache(lambda: _told_apart(names(), self.text))
        self._public = cache(lambda: {*randomness.words_in(" ".join(public()))})

    def text(self, text: str) -> str:
        if (masked := self._texts.get(text)) is None:
            masked = self._texts[text] = _cover(text, self._find(text))
        return masked

    def prose(self, text: str) -> str:
        """Mask only the secrets in what was written to be published. Its addresses are meant."""
        return _cover(text, self._find(text, is_prose=True))

    def _find(self, text: str, is_prose: bool = False) -> list[Secret]:
        suspects = []
        if secrets.may_hold_one(text):
            more: tuple[Secret, ...] = (
                () if is_prose else (*addresses.find(text), *self._random_words(text))
            )
            named = [*secrets.find(text)]
            logins = (secret for secret in named if secret.name != "home folder")
            if not (is_prose or all(self._is_exempt(secret, text) for secret in logins)):
                more += (*secrets.users(text),)
            suspects = self._without_exempt((*named, *more), text)
        spans = [match.span() for match in self._in_text.finditer(text)] if self._in_text else []
        spans += self._patterns.spans(text) if self._patterns else ()
        return suspects + [Secret(*span, "") for span in spans]

    def _random_words(self, text: str) -> Iterator[Secret]:
        for secret in noise.find(text):
            words = {*randomness.words_in(text[secret.start : secret.end])}
            if not (words and words <= self._public()):
                yield secret

    def _without_exempt(self, suspects: Sequence[Secret], text: str) -> list[Secret]:
        """A value with a name goes by that name alone, in the config and in warnings."""
        own = [secret for secret in suspects if secret.name != noise.KIND]
        if nameless := [secret for secret in suspects if secret.name == noise.KIND]:
            rest = [*text]
            for start, end, _ in own:
                rest[start:end] = " " * (end - start)
            ends = {secret.end for secret in own}
            left = ((s, "".join(rest[s.start : s.end])) for s in nameless if s.end not in ends)
            own += [secret for secret, word in left if any(randomness.words_in(word))]
        return [secret for secret in own if not self._is_exempt(secret, text)]

    def _is_exempt(self, secret: Secret, text: str) -> bool:
        """The config may give the value, or its name with or without dashes and sections."""
        value, name = text[secret.start : secret.end], secret.name.lstrip("-")
        # An address is exempted as a whole, and a group of stages by its name and the @.
        rest = "".join(_REST_OF_ADDRESS.findall(text[secret.end : secret.end + 255]))
        names = (secret.name, name, name.rpartition(".")[2])
        return not self._exempt.isdisjoint((*names, value, value + rest, value + rest[:1]))

    def names_in(self, commands: Iterable[str], params: Values) -> list[str]:
        """Give the names of the values that are masked, other than by the config's patterns."""
        names = [secret.name for text in commands for secret in self._find(text)]
        pairs = (pair for values in params.values() for pair in leaves(values))
        names += [
            key
            for key, value in pairs
            if comparable(self.parameter(key, value)) != comparable(value)
        ]
        return sorted(filter(None, set(names)))

    def name(self, name: str) -> str:
        """Mask a stage's id or a path. Names that would look alike get numbers: `*** (2)`."""
        masked = self.text(name)
        return name if masked == name else self._numbered().get(name, masked)

    def __call__(self, value: Value) -> Value:
        """Copy a value of the model with all its text masked."""
        masked: Value = self._walk(value, "")
        return masked

    def _walk(self, value: Any, field: str) -> Any:
        if type(value) is str:
            mask = self.name if field in _NAMES else self.prose if field in _PROSE else self.text
            return mask(value)
        if isinstance(value, Struct):
            is_small = not isinstance(value, Lineage)
            if isinstance(value, Hash) or (is_small and self._is_clean(value)):
                return value
            fields = structs.asdict(value).items()
            changes = {k: self._walk(v, k) for k, v in fields if v and k not in _OURS}
            return structs.replace(value, **changes)
        if isinstance(value, tuple):
            batches = (value[at : at + _BATCH] for at in range(0, len(value), _BATCH))
            return tuple(item for batch in batches for item in self._batch(batch, field))
        if isinstance(value, dict) and field in ("params", "metrics"):
            files = _told_apart(sorted(value), self.name)
            return {files[file]: self.parameter("", values) for file, values in value.items()}
        return self.parameter("", value) if isinstance(value, (dict, list)) else value

    def _batch(self, items: tuple[Any, ...], field: str) -> Iterable[Any]:
        is_clean = len(items) == _BATCH and isinstance(items[0], Struct) and self._is_clean(items)
        return items if is_clean else (self._walk(item, field) for item in items)

    def _is_clean(self, value: Struct | tuple[Struct, ...]) -> bool:
        """Check whole structs for secrets at once. This is ten times as fast as walking them."""
        if self._patterns:
            return False
        try:
            text = _OUR_SIGNATURE.sub(b"", msgspec.json.encode(value))
        except UnicodeEncodeError:  # A file name that is not UTF-8.
            return False
        if self._in_json and self._in_json.search(text):
            return False
        # No hint has a comma. With all digits alike, most pieces repeat and are scanned once.
        pieces = _HASH.sub(b'"', text).replace(b'\\"', b'"').translate(_ZEROS).split(b",")
        return not secrets.may_hold_one(b" ".join(set(pieces)).decode())

    def parameter(self, key: str, value: Any) -> Any:
        """Mask the secrets in a value, or the whole value if its dotted key names a secret."""
        if isinstance(value, dict):
            keys = _told_apart(sorted(value), self.text)
            named = zip(value, named_items(key, value), strict=True)
            masked = {keys[k]: self.parameter(name, item) for k, (name, item) in named}
            return self._without_users(masked) if MASK in masked.values() else masked
        if isinstance(value, list):
            return [self.parameter(name, item) for name, item in named_items(key, value)]
        if is_secret_parameter(key, value, self._exempt):
            return MASK
        if not isinstance(value, str):
            return value
        # The key tells a host from a file such as `config.local`, and an id from a secret.
        is_id = identifies(key) or not self._exempt.isdisjoint((key, key.rpartition(".")[2]))
        context = "//" if _NAMES_A_HOST.search(key) else "version " if "version" in key else ""
        context = (
            "host="
            if key.endswith("host")
            else context or ("id " if is_id and " " not in value else "")
        )
        return self.text(context + value).removeprefix(context)

    def _without_users(self, section: dict[str, Any]) -> dict[str, Any]:
        """Beside a secret, a user's name is the other half of a login."""
        return section | {
            key: MASK
            for key, value in section.items()
            if isinstance(value, str) and re.fullmatch(r"\w[\w.@-]*", value)
            if secrets.names_a_user(key) and self._exempt.isdisjoint(("login", key, value))
        }


def of(snapshots: Sequence[Snapshot], steps: Callable[[], Iterable[Step]]) -> Masker:
    """Make the masker of a project, which knows its secret parameters and its names.

    `steps` gives the whole lineage's steps. Numbering follows them, so a name is masked the same
    way whatever the targets are and whatever was masked before it.
    """
    config = snapshots[0].config.mask
    exempt = frozenset(config.exempt)
    values = (value for snapshot in snapshots for value in values_in(snapshot, exempt))
    # `fetch@example.org` is no e-mail address if `fetch` is a group of stages.
    members = (
        definition.name for snapshot in snapshots for definition in snapshot.definitions.values()
    )
    groups = {f"{name.partition('@')[0]}@" for name in members if "@" in name}
    settings = structs.replace(config, exempt=(*config.exempt, *groups))
    return Masker(
        settings, values, lambda: _names(snapshots, steps()), lambda: _public(snapshots, steps())
    )


def _public(snapshots: Sequence[Snapshot], steps: Iterable[Step]) -> Iterator[str]:
    steps = [*steps]
    yield from (name for name in _names(snapshots, steps) if "://" not in name)
    for step in steps:
        yield from (entry.digest or "" for entry in (*step.deps, *step.outputs))
        yield from _identifiers([*step.params.values()])


def _names(snapshots: Sequence[Snapshot], steps: Iterable[Step]) -> Iterator[str]:
    for step in steps:
        yield step.id
        yield from (entry.path for entry in (*step.deps, *step.outputs))
    for snapshot in snapshots:
        for id, stage in sorted(snapshot.stages.items()):
            yield from (id, *(entry.path for entry in (*stage.deps, *stage.outs)), *stage.params)
        for id, definition in sorted(snapshot.definitions.items()):
            yield from (id, *definition.deps, *definition.outs)
        yield from snapshot.config.deliverables


def _told_apart(names: Iterable[str], mask: Callable[[str], str]) -> dict[str, str]:
    """Map each name to its masked text, with a number where that text is already in use."""
    hidden = {name: mask(name) for name in names}
    taken = {name for name, masked in hidden.items() if masked == name}
    numbers: Counter[str] = Counter()
    for name, masked in hidden.items():
        while masked != name and hidden[name] in taken:
            numbers[masked] += 1
            hidden[name] = f"{masked} ({numbers[masked] + 1})"
        taken.add(hidden[name])
    return hidden


def _cover(text: str, spans: list[Secret]) -> str:
    parts: list[str] = []
    done = 0
    for start, end, _ in sorted(span for span in spans if span[0] < span[1]):
        if start > done or not parts:
            parts += [text[done:start], MASK]
        done = max(done, end)
    return "".join(parts) + text[done:]
