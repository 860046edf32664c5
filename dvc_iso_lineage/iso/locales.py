"""Find the languages of an existing record, and the copies of a text in each."""

from itertools import count

from lxml import etree
from lxml.etree import _Element as Element

from dvc_iso_lineage.iso import editing, encode, host, words
from dvc_iso_lineage.iso.namespaces import XSI
from dvc_iso_lineage.iso.tree import Node
from dvc_iso_lineage.text import languages

_BEFORE = host.BEFORE_DATE | frozenset(
    """dateStamp metadataStandardName metadataStandardVersion dataSetURI locale dateInfo
    metadataStandard metadataProfile alternativeMetadataReference otherLocale""".split()
)


def main(root: Element) -> str:
    """Return the record's language. A record that names none is given English."""
    holder = root.find("{*}language")
    return _code(root.find("{*}defaultLocale/*") if holder is None else holder) or "eng"


def declared(root: Element) -> dict[str, str]:
    """Return the language of each locale that a text can refer to, by its id."""
    return {id: _code(each) for each in root.iterfind("*/{*}PT_Locale") if (id := each.get("id"))}


def _code(holder: Element | None) -> str:
    """Read a language, and give the code that we know it by, if we do."""
    if holder is None:
        return ""
    found = next(holder.iter("{*}LanguageCode", "{*}CharacterString"), holder)
    text = (found.get("codeListValue") or found.text or "").strip()
    return languages.code_of(text) or text.lower()


def strings(holder: Element) -> list[Element]:
    """List a property's text in the record's own language, and then its copies."""
    own = [each for each in holder.iterchildren("*") if "PT_" not in editing.name(each)]
    return [*own[:1], *holder.iter("{*}LocalisedCharacterString")]


def id_of(string: Element) -> str:
    """Return the id of a copy's locale, or an empty string for the text itself."""
    return string.get("locale", "").removeprefix("#")


def title(root: Element, string: Element) -> str:
    """Return the record's title, in the same locale as a string if it has that."""
    holder = root.find("{*}identificationInfo/*/{*}citation/*/{*}title")
    found = () if holder is None else strings(holder)
    texts = {id_of(each): (each.text or "").strip() for each in found}
    return texts.get(id_of(string)) or texts.get("", "")


def declare(root: Element, code: str) -> str:
    """Add a locale to the record, and return its id."""
    first, taken = words.locale_id(code), set(root.xpath("//@id"))
    id = next(each for n in count(1) if (each := f"{first}-{n}" if n > 1 else first) not in taken)
    holder = host.new(root, "mdb:otherLocale" if host.is_part_3(root) else "gmd:locale")
    holder.append(host.made(root, words.locale(code, id)))
    editing.insert(root, holder, _BEFORE)
    return id


def add_copy(root: Element, holder: Element, id: str) -> None:
    """Add an empty copy to a property, which must be `translatable`."""
    texts = host.made(root, Node("FreeText", {"textGroup": encode.copy(id, "")}))
    if (present := holder.find("{*}PT_FreeText")) is None:
        editing.insert(holder, texts, ("CharacterString", "Anchor"))
    else:
        editing.insert(present, texts[0], ("textGroup",))


def translatable(root: Element, holder: Element) -> Element:
    """Return the property with the type that allows copies. It may be a new element."""
    parent, key = holder.getparent(), f"{{{XSI}}}type"
    if parent is None or "PT_FreeText" in holder.get(key, ""):
        return holder
    prefix = "lan" if host.is_part_3(root) else "gmd"
    namespace = host.table(root).namespaces[prefix]
    # The type's name needs a prefix, and lxml can declare one only on a new element.
    typed = etree.Element(holder.tag, holder.attrib, {prefix: namespace, "xsi": XSI} | holder.nsmap)
    typed.text, typed.tail = holder.text, holder.tail
    parent.replace(holder, typed)
    typed.extend(holder)
    used = next(name for name, uri in typed.nsmap.items() if uri == namespace)
    typed.set(key, f"{used}:" * bool(used) + "PT_FreeText_PropertyType")
    return typed
