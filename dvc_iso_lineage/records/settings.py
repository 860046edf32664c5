"""Validate a record's config, collecting every fault, and convert values to ISO's spelling."""

import re
from collections.abc import Callable, Collection
from enum import Enum, auto
from functools import partial
from typing import Any, NamedTuple, TypeVar

from msgspec import structs

from dvc_iso_lineage.model import typed, vocabularies
from dvc_iso_lineage.model.config import (
    Conformity,
    Contact,
    Distribution,
    Keyword,
    Period,
    RecordConfig,
    SourceConfig,
    Translation,
    Vocabulary,
)
from dvc_iso_lineage.model.geodata import Geodata
from dvc_iso_lineage.model.paths import resolve
from dvc_iso_lineage.records import values

Value = TypeVar("Value")

# How each plain key is read.
_READERS: dict[str, Callable[[str], str]] = {
    **dict.fromkeys("title abstract purpose statement licence access".split(), str),
    **dict.fromkeys(("format_version", "series", "edition"), str),
    **dict.fromkeys(("identifier", "uri", "parent"), values.identifier),
    **dict.fromkeys(("created", "published", "revised"), values.iso_date),
    **dict.fromkeys(("url", "licence_url", "thumbnail"), values.url),
    "language": values.language,
    **dict.fromkeys(("metadata_date", "metadata_created"), values.iso_time),
    "level": partial(values.one_of, vocabularies.LEVELS),
    "frequency": partial(values.one_of, vocabularies.FREQUENCIES),
}
_TO_GIVE = {
    "identifier": "a name for the record that never changes, such as a UUID",
    "title": "the name of the dataset",
    "abstract": "a summary of the dataset",
    "language": "three letters, such as eng",
    "licence": "the name of the licence, or the conditions of use",
}


class Kind(Enum):
    MISSING = auto()
    WRONG = auto()


class Fault(NamedTuple):
    key: str
    kind: Kind
    # The rest of the message, which is printed after the key.
    detail: str


class Judge:
    """Validates one record's section of the config, and collects `faults` by config key."""

    def __init__(self, section: str) -> None:
        self.section = section
        self.faults: dict[str, Fault] = {}

    def fault(self, key: str, detail: str, kind: Kind = Kind.WRONG) -> None:
        key = key if key.startswith("sources.") else f"{self.section}.{key}"
        self.faults.setdefault(key, Fault(key, kind, detail))

    def missing(self, key: str, remedy: str, why: str = "") -> None:
        self.fault(key, f"is missing{why and f', {why}'}. {remedy}", Kind.MISSING)

    def value(
        self, key: str, given: Any, read: Callable[[Any], Value], needed: str = ""
    ) -> Value | None:
        """Parse one value with `read`. For a required value, `needed` says what to supply."""
        if given is None:
            if needed:
                self.missing(key, f"Give {needed}.")
            return None
        given = given.strip() if isinstance(given, str) else given
        try:
            if isinstance(given, str) and typed.is_placeholder(given):
                raise ValueError(f"`{given}` is a placeholder. Give the real value.")
            return read(given)
        except ValueError as error:
            self.fault(key, str(error))
            return None

    def listed(self, key: str, given: Any, read: Callable[[Any], Value]) -> tuple[Value, ...]:
        converted = (self.value(f"{key}.{n}", item, read) for n, item in enumerate(given or ()))
        return tuple(dict.fromkeys(item for item in converted if item))

    def record(self, given: RecordConfig, needs: Collection[str]) -> RecordConfig:
        """Return the config in ISO's spelling, with `url` as the first of its `distributions`.

        `needs` names the keys that must be there. `published` stands for any date of the data.
        """
        to_give = {key: what for key, what in _TO_GIVE.items() if key in needs}
        texts: dict[str, Any] = {
            key: self.value(key, getattr(given, key), read, to_give.get(key, ""))
            for key, read in _READERS.items()
        }
        if "published" in needs and not (given.created or given.published or given.revised):
            self.missing("published", "Give it, or `created` or `revised`, as YYYY-MM-DD.")
        if given.licence_url and not given.licence:
            self.missing("licence", "Name the licence that `licence_url` leads to.")
        if texts["parent"] and texts["parent"] == texts["identifier"]:
            self.fault("parent", "is the record's own identifier. Give that of its series.")
        parties, keywords = enumerate(given.parties or ()), enumerate(given.keywords or ())
        reports = enumerate(given.conformity or ())
        contact = given.contact or (Contact() if "contact" in needs else None)
        return structs.replace(
            given,
            **texts,
            contact=contact and self._party("contact", contact, contact.role or "pointOfContact"),
            parties=tuple(
                self._party(f"parties.{n}", contact, contact.role) for n, contact in parties
            ),
            keywords=tuple(filter(None, (self._keyword(f"keywords.{n}", k) for n, k in keywords))),
            themes=self.listed("themes", given.themes, values.theme),
            topics=self.listed("topics", given.topics, partial(values.one_of, vocabularies.TOPICS)),
            conformity=tuple(
                self._conformity(f"conformity.{n}", conformity) for n, conformity in reports
            ),
            period=self._period(given.period or Period()),
            distributions=self._distributions(given, texts["url"]),
            translations=self._translations(given, texts["language"]),
        )

    def geodata(self, given: RecordConfig, read: Geodata) -> Geodata:
        """Let the config overrule what was read from the data."""
        kind = partial(values.one_of, vocabularies.REPRESENTATIONS)
        size = self.value("resolution", given.resolution, values.resolution)
        form = self.value("format", given.format, str)
        representation = self.value("representation", given.representation, kind)
        if given.format_version and not form and len(read.formats) != 1:
            self.missing("format", "Name the format that `format_version` is of.")
        return structs.replace(
            self.place("", given, read),
            resolutions=(size,) if size else read.resolutions,
            formats=(form,) if form else read.formats,
            representations=(representation,) if representation else read.representations,
        )

    def place(self, prefix: str, given: RecordConfig | SourceConfig, read: Geodata) -> Geodata:
        crs = self.value(f"{prefix}crs", given.crs, values.crs)
        box = self.value(f"{prefix}bbox", given.bbox, values.box)
        return structs.replace(read, crs=(crs,) if crs else read.crs, bbox=box or read.bbox)

    def _party(self, key: str, given: Contact, role: str | None) -> Contact:
        roles = partial(values.one_of, vocabularies.ROLES)
        return Contact(
            self.value(f"{key}.organisation", given.organisation, str, "the organisation's name"),
            self.value(f"{key}.email", given.email, values.email, "its e-mail address"),
            self.value(f"{key}.role", role, roles, "its role, such as owner or publisher"),
        )

    def _keyword(self, key: str, given: str | Vocabulary) -> str | Vocabulary | None:
        if isinstance(given, str):
            return self.value(key, given, str)
        if not (given.vocabulary or given.published or given.keywords):
            word = self._word(key, given, {})
            return Vocabulary(word.keyword, word.uri)
        if given.keyword or not given.keywords:
            self.missing(f"{key}.keywords", "List the words from this vocabulary there.")
        title = self.value(f"{key}.vocabulary", given.vocabulary, str, "its title")
        uris = vocabularies.THEME_URIS if title == vocabularies.THEMES[0] else {}
        words = (self._word(f"{key}.keywords.{n}", w, uris) for n, w in enumerate(given.keywords))
        return Vocabulary(
            uri=self.value(f"{key}.uri", given.uri, values.uri),
            vocabulary=title,
            published=self.value(
                f"{key}.published", given.published, values.iso_date, "the vocabulary's date"
            ),
            keywords=tuple(dict.fromkeys(word for word in words if word.keyword)),
        )

    def _word(self, key: str, given: str | Keyword, uris: dict[str, str]) -> Keyword:
        """`uris` has those that are known for the words of its vocabulary."""
        if isinstance(given, str):
            word, uri = self.value(key, given, str), None
        else:
            word = self.value(f"{key}.keyword", given.keyword, str, "the word")
            uri = self.value(f"{key}.uri", given.uri, values.uri)
        return Keyword(word, uri or uris.get(word or ""))

    def _distributions(self, given: RecordConfig, url: str | None) -> tuple[Distribution, ...]:
        distributions = []
        for n, offered in enumerate(given.distributions or ()):
            key = f"distributions.{n}"
            if isinstance(offered, str):
                distributions.append(Distribution(self.value(key, offered, values.url)))
                continue
            functions = partial(values.one_of, vocabularies.FUNCTIONS)
            texts = {
                name: self.value(f"{key}.{name}", getattr(offered, name), str)
                for name in ("format", "name", "description", "protocol")
            }
            link = self.value(f"{key}.url", offered.url, values.url, "its address")
            function = self.value(f"{key}.function", offered.function, functions)
            distributions.append(Distribution(link, function=function, **texts))
        if url and url not in {distribution.url for distribution in distributions}:
            distributions.insert(0, Distribution(url))
        return tuple(
            structs.replace(distribution, function=distribution.function or _function(distribution))
            for distribution in distributions
        )

    def _translations(self, given: RecordConfig, main: str | None) -> dict[str, Translation]:
        translations: dict[str, Translation] = {}
        for name, translation in (given.translations or {}).items():
            key = f"translations.{name}"
            texts = {
                part: self.value(f"{key}.{part}", getattr(translation, part), str)
                for part in ("title", "abstract", "purpose", "statement")
            }
            # Two keywords may have one translation, so repeats stay.
            words = (
                self.value(f"{key}.keywords.{n}", w, str)
                for n, w in enumerate(translation.keywords)
            )
            keywords = tuple(filter(None, words))
            code = self.value(key, name, values.language)
            if code and code in (main, *translations):
                self.fault(key, "is a language that the record already has. Give each once.")
            elif code:
                translations[code] = structs.replace(
                    self.captions(name, translation), keywords=keywords, **texts
                )
        return translations

    def captions(self, name: str, given: Translation) -> Translation:
        """Keep what a translation has for the sources and the steps."""

        def judged(part: str, texts: dict[str, str]) -> dict[str, str]:
            key = f"translations.{name}.{part}"
            read = {item: self.value(f"{key}.{item}", text, str) for item, text in texts.items()}
            return {item: text for item, text in read.items() if text}

        sources = {resolve(".", path): title for path, title in given.sources.items()}
        return Translation(sources=judged("sources", sources), steps=judged("steps", given.steps))

    def _conformity(self, key: str, given: Conformity) -> Conformity:
        title, day = given.specification, given.published
        if title and title.lower() == "inspire":
            title, day = vocabularies.INSPIRE
        return Conformity(
            self.value(f"{key}.specification", title, str, "its title, or `inspire`"),
            self.value(f"{key}.published", day, values.iso_date, "the specification's date"),
            given.conforms,
            self.value(f"{key}.explanation", given.explanation, str),
        )

    def _period(self, given: Period) -> Period | None:
        start = self.value("period.start", given.start, values.iso_date)
        is_open = (given.end or "").lower() in ("now", "present", "ongoing")
        end = "now" if is_open else self.value("period.end", given.end, values.iso_date)
        if start and end and start[: len(end)] > end:
            self.fault("period", f"ends on {end}, before it starts on {start}.")
        return Period(start, end) if start or end else None


# Resolvers of persistent identifiers, the records of Zenodo, a site's front page, and web pages.
_PAGE = re.compile(
    r"""(?ix) https?:// (
        (www\.|dx\.)? (doi\.org | hdl\.handle\.net | n2t\.net | identifiers\.org) / .*
        | zenodo\.org / (records?/\d+/? | doi/.*) ([?\#].*)?
        | [^/?\#]+ /? (\#.*)?
        | [^/?\#]+ / [^?\#]* \.x?html? ([?\#].*)?
    )"""
)


def _function(link: Distribution) -> str:
    """A link gives the data, unless it leads to a page about it or to a service that draws maps."""
    is_shown = re.search(r"(?i)\b(WMT?S|WWW:LINK)\b", link.protocol or "")
    return "information" if is_shown or _PAGE.fullmatch(link.url or "") else "download"
