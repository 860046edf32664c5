"""Find which of many paths and wildcards match a path, without trying each."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from fnmatch import fnmatchcase

_WILD = re.compile(r"[*?]|\[.*\]", re.DOTALL)


class Wildcards:
    """Each wildcard is indexed by its rarest fixed piece, which any path that it matches holds."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._places = {pattern: place for place, pattern in enumerate(patterns)}
        pieces = {each: _WILD.split(each) for each in self._places if _WILD.search(each)}
        counts = Counter(piece for each in pieces.values() for piece in each)
        self._by_piece = defaultdict[str, list[str]](list)
        for pattern, each in pieces.items():
            self._by_piece[min(each, key=counts.__getitem__)].append(pattern)
        self._lengths = {*map(len, self._by_piece)}

    def matching(self, path: str) -> list[str]:
        """List the patterns that match, in their order, except that the path itself is last."""
        parts = {path[at : at + n] for n in self._lengths for at in range(len(path) - n + 1)}
        likely = (each for part in parts for each in self._by_piece.get(part, ()))
        found = [each for each in likely if each != path and fnmatchcase(path, each)]
        return sorted(found, key=self._places.__getitem__) + [path] * (path in self._places)
