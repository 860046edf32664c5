"""Change a document's structure. Few random bytes get past the parser, or a stored file's types."""

import copy
import json
import random
from contextlib import suppress

import atheris
import yaml
from lxml import etree

TEXTS = ["", " ", ".", "..", "/", "a/b", "{}", "%s", "\0", "\ud800", "a\nb", "<&>", "x" * 300]
TEXTS += [
    "http://[",
    "0001-01-01T00:00:00+23:00",
    "9999-12-31T23:59:59-23:00",
    "2026-02-30",
    "#fre",
]
VALUES = [
    None,
    True,
    0,
    -1,
    10**30,
    1e308,
    float("nan"),
    float("inf"),
    [],
    {},
    [[]],
    [None],
    *TEXTS,
]


def _places(data):
    keys = data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ()
    for key in keys:
        yield data, key
        yield from _places(data[key])


def _of_data(content: bytes, chance: random.Random) -> bytes:
    is_json = content.lstrip().startswith(b"{")
    data = json.loads(content) if is_json else yaml.load(content, yaml.CBaseLoader)
    json.dumps(data)  # An alias can make a cycle.
    places = [*_places(data)]
    (holder, key), (other, its_key) = chance.choice(places), chance.choice(places)
    match chance.randrange(5):
        case 0:
            del holder[key]
        case 1:
            holder[key] = copy.deepcopy(other[its_key])
        case 2 if isinstance(holder, list):
            holder.append(holder[key])
        case 3:
            holder[key] = chance.choice([v for v in VALUES if type(v) is type(holder[key])])
        case _:
            holder[key] = chance.choice(VALUES)
    return json.dumps(data).encode()


def _of_xml(content: bytes, chance: random.Random) -> bytes:
    root = etree.fromstring(content, etree.XMLParser(resolve_entities=False))
    elements = [*root.iterdescendants(etree.Element)]
    one, other = chance.choice(elements), chance.choice(elements)
    match chance.randrange(7):
        case 0:
            one.getparent().remove(one)
        case 1:
            one.addnext(copy.deepcopy(chance.choice([one, other])))
        case 2:
            one.clear()
        case 3:
            one.tag = other.tag
        case 4:
            one.insert(0, chance.choice([etree.Comment("c"), etree.PI("p")]))
        case 5 if one.attrib:
            one.set(chance.choice(one.keys()), chance.choice([*TEXTS, *other.values()]))
        case _:
            one.text = chance.choice(TEXTS)
    return etree.tostring(root)


def mutate(content: bytes, most: int, seed: int) -> bytes:
    chance = random.Random(seed)
    if chance.random() < 0.6:
        with suppress(ValueError, TypeError, IndexError, SyntaxError, yaml.YAMLError):
            return (_of_xml if content.startswith(b"<") else _of_data)(content, chance)[:most]
    return atheris.Mutate(content, most)
