"""Edit a JSON document, and keep the bytes of each value that is not opened."""

import json
import re
from pathlib import Path
from typing import Any, NoReturn

from msgspec import DecodeError, Raw
from msgspec.json import decode

from dvc_iso_lineage.errors import InputError


class Document:
    """A JSON file. `data` is what it says, and `dumps` writes in its indentation and line ends."""

    def __init__(self, file: Path, name: str) -> None:
        self.name = name
        try:
            content = file.read_bytes()
            self._text = content.decode(json.detect_encoding(content))
            self.data = json.loads(
                self._text, object_pairs_hook=self._unique, parse_constant=self._not_finite
            )
            self.raw: Raw = decode(self._text, type=Raw)
        except OSError as error:
            remedy = "Give the path of a STAC Item. If DVC tracks it, run `dvc pull`."
            raise InputError(name, f"cannot be read ({error.strerror})", remedy) from None
        except json.JSONDecodeError as error:
            cause = f"cannot be read as JSON: {error.msg}"
            raise InputError(name, cause, "Mend it there.", error.lineno) from None
        except UnicodeError:
            raise InputError(name, "is not Unicode text", "Save it as UTF-8.") from None
        except (DecodeError, RecursionError, ValueError) as error:
            raise InputError(name, f"cannot be read as JSON: {error}", "Mend it.") from None
        layout = re.match(r"\s*.(?:[ \t]*(\r?\n)([ \t]*))?", self._text)
        self._newline, self._indent = layout.groups("") if layout else ("", "")
        self._colon = ": " if re.match(r"[^:]*: ", self._text) else ":"

    def _unique(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if key in found:
                raise InputError(self.name, f"has the key `{key}` twice", "Keep one of them.")
            found[key] = value
        return found

    def _not_finite(self, word: str) -> NoReturn:
        remedy = 'STAC writes such numbers as text: "nan", "inf" and "-inf".'
        raise InputError(self.name, f"holds {word}, which is not JSON", remedy)

    def dumps(self, value: object) -> str:
        return self._written(value, self._newline) + self._text[len(self._text.rstrip()) :]

    def _written(self, value: object, margin: str) -> str:
        if isinstance(value, Raw):
            return bytes(value).decode()
        if not (value and isinstance(value, dict | list)):
            return json.dumps(value, ensure_ascii=False, allow_nan=False)
        inner = margin + self._indent
        if isinstance(value, dict):
            keys = (self._written(key, inner) + self._colon for key in value)
            pairs = zip(keys, value.values(), strict=True)
            items, ends = [key + self._written(each, inner) for key, each in pairs], "{}"
        else:
            items, ends = [self._written(each, inner) for each in value], "[]"
        comma = f",{inner or self._colon[1:]}"
        return f"{ends[0]}{inner}{comma.join(items)}{margin}{ends[1]}"


def members(raw: Raw) -> dict[str, Any]:
    """Open an object, but not its values."""
    return decode(raw, type=dict[str, Raw])


def items(raw: Raw | None) -> list[Any]:
    """Open an array, but not its items."""
    return decode(raw or b"null", type=list[Raw] | None) or []
