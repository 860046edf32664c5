"""Read the .dvc files that `dvc add` and the import commands write."""

from typing import Any

from msgspec import Struct

from dvc_iso_lineage.files import shapes, yaml12
from dvc_iso_lineage.model.lineage import Origin
from dvc_iso_lineage.model.paths import folder_of, resolve
from dvc_iso_lineage.model.snapshot import Tracked
from dvc_iso_lineage.project.dvcfiles.entries import RawEntry, entry
from dvc_iso_lineage.project.dvcfiles.params import plain


class _File(Struct):
    outs: list[RawEntry] | None = None
    deps: list[RawEntry] | None = None
    wdir: str = "."
    cmd: Any = None
    desc: str | None = None
    meta: Any = None


def read(content: bytes, file: str) -> tuple[list[Tracked], int | None]:
    """Return the file's outputs, and the line of its `cmd` if it is a DVC 0.x stage file."""
    data = yaml12.load(content, file, typed=False) or {}
    raw = shapes.convert(data, _File, content, file, "Restore it with `git checkout`.")
    wdir = resolve(folder_of(file), raw.wdir)
    origins = () if raw.cmd else tuple(_origin(dep, wdir) for dep in raw.deps or ())
    is_import = bool(origins and raw.deps and raw.deps[0].repo)
    outs = [
        Tracked(
            file, entry(out, wdir), origins, out.desc or raw.desc, _map(raw) | _map(out), is_import
        )
        for out in raw.outs or ()
        if out.path
    ]
    return outs, shapes.line_of(content, ["cmd"]) if raw.cmd else None


def access(content: bytes, file: str) -> dict[str, Any]:
    """Give an import's `repo`. It can hold credentials, so it goes to DVC and nowhere else."""
    data = yaml12.load(content, file) or {}
    found: dict[str, Any] = plain(data["deps"][0]["repo"])
    return found


def _map(holder: _File | RawEntry) -> dict[str, Any]:
    meta = plain(holder.meta)
    return meta if isinstance(meta, dict) else {"meta": meta} if meta else {}


def _origin(dep: RawEntry, wdir: str) -> Origin:
    # The rest of `repo` and `db` can hold credentials, and is left out.
    if dep.repo:
        revision = dep.repo.get("rev_lock") or dep.repo.get("rev")
        return Origin(str(dep.repo.get("url", "")), dep.path, revision and str(revision))
    if dep.db:
        name = f"database {dep.db.get('connection') or ''}".strip()
        return Origin(name, dep.db.get("table"), query=dep.db.get("query"))
    found = entry(dep, wdir)
    return Origin(found.path, revision=dep.version_id, hash=found.hash)
