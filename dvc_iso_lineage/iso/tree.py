"""A tree of ISO content that is independent of dialect. A string becomes a CharacterString."""

from typing import Any

from msgspec import Struct


class Node(Struct, frozen=True, gc=False):
    """An instance of an ISO class. A property holds one value, or a list or generator of them."""

    kind: str
    properties: dict[str, Any]
    id: str | None = None
    # The catalogue record that it stands for.
    uuid: str | None = None


class Reference(Struct, frozen=True, gc=False):
    id: str


class Nil(Struct, frozen=True):
    reason: str


class Code(Struct, frozen=True):
    """A value of a code list, such as CI_RoleCode."""

    list: str
    value: str


class Literal(Struct, frozen=True):
    """An element that holds only text, such as gco:Boolean."""

    tag: str
    text: str


class Translated(Struct, frozen=True):
    """A text or an anchor, with a copy for each of the record's locales that it is known in."""

    value: Any
    copies: dict[str, str]


UNKNOWN = Nil("unknown")
