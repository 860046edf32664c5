"""Validate XML files offline, and find the schemas for other tools."""

from __future__ import annotations

from pathlib import Path

from lxml import etree
from msgspec import structs

from dvc_iso_lineage.commands import arguments
from dvc_iso_lineage.commands.arguments import Name, Names
from dvc_iso_lineage.errors import InputError, LineageError, log
from dvc_iso_lineage.files import xml
from dvc_iso_lineage.iso import encode, host, responses
from dvc_iso_lineage.masking.masker import Masker
from dvc_iso_lineage.model.config import Mask
from dvc_iso_lineage.model.dialect import PROFILES
from dvc_iso_lineage.model.finding import Problem, Validation
from dvc_iso_lineage.text import wording
from dvc_iso_lineage.text.language import listed
from dvc_iso_lineage.validation import bundle, document, harvest, profiles, xsd
from dvc_iso_lineage.validation.document import Check


def validate(
    files: Names,
    *,
    profiles: Names = (),
    schemas: Names = (),
    against_lock: bool = False,
    targets: Names = (),
    folder: Name = ".",
) -> list[Validation]:
    """Validate XML files against ISO's schemas, offline.

    Args:
        files: The files, or folders whose XML files are all taken. "-" is standard input.
        profiles: Bundled profiles to apply as well, such as "inspire".
        schemas: XSD or Schematron files of your own to apply as well.
        against_lock: Also require that each file is current and covers its targets.
        targets: What the files were made for. By default, what our stage or the config writes to
            them, or else the whole project. Giving any implies `against_lock`.
        folder: A folder in the project, as with `-C`. Targets are relative to it.

    Returns:
        A result for each file. A file that cannot be read gets an `error`, and the other
        files are still validated. So does a folder with no XML file, and a CSW response that
        holds only a part of its search. A response with several records has their results in
        `records`.

    Raises:
        LineageError: A profile is unknown, or a schema or the project cannot be read.
    """
    profiles, targets = arguments.several(profiles), arguments.several(targets)
    checks = [profile_check(name) for name in dict.fromkeys(profiles)]
    checks += [_schema_check(Path(schema)) for schema in arguments.several(schemas)]
    if against_lock or targets:
        from dvc_iso_lineage.commands.against_lock import check_for
        from dvc_iso_lineage.project.opening import opened

        with opened(folder) as project:
            checks.append(check_for(project, targets, whole=True))
    # A catalogue's XSD may allow what ISO's does not, such as its own root element. So with such an
    # XSD and no profile, errors against ISO's schemas are only warnings.
    iso_decides = bool(profiles) or not any(check.is_xsd for check in checks)
    entries, left_out = harvest.listing(arguments.several(files))
    if left_out:
        names = wording.visible(listed(left_out, 3))
        log.warning("Left out as hidden, or as not named *.xml: %s.", names)
    return [*harvest.results([*map(Judge(checks, iso_decides).file, entries)])]


def profile_check(name: str) -> Check:
    profiles.path(name)  # Refuse a misspelt name once, not for each file.
    return Check(name, lambda _, root: profiles.judge(root, name))


def _schema_check(path: Path) -> Check:
    from dvc_iso_lineage.validation import schematron

    tag = bundle.read(path).tag
    if tag == f"{xsd.XS}schema":
        check = xsd.load_own(path)
        return Check(path.name, lambda _, root: (check(root), []), is_xsd=True)
    if tag == f"{schematron.SCH}schema":
        rules = schematron.Rules(path)
        return Check(path.name, lambda _, root: rules.judge(root))
    cause = f"is neither an XSD nor ISO Schematron: its root is {tag!s}"
    raise InputError(str(path), cause, "Give one of those to --schema.")


def read(path: Path) -> etree._Element:
    """Read a document, or the record in a saved CSW response."""
    return responses.record_in(xml.parse(xml.read(path), str(path)).getroot(), str(path))


class Judge:
    def __init__(self, checks: list[Check], iso_decides: bool = True) -> None:
        self._checks, self._iso_decides = checks, iso_decides
        self._mask = Masker(Mask()).text

    def file(self, path: Path | Validation) -> harvest.File:
        if isinstance(path, Validation):
            return harvest.File(path.file, [path])
        file, results = str(path), []
        try:
            root = xml.parse(xml.read(path), file).getroot()
            held = responses.held(root, file)
        except InputError as error:
            return harvest.File(file, [Validation(file=file, error=str(error))])
        for index, element in enumerate(held):
            name, identifier = harvest.label(file, index, len(held)), host.identifier(element)
            try:
                result = self.record(path, responses.alone(element, name), name)
            except InputError as error:
                result = Validation(file=file, error=str(error))
            results.append(structs.replace(result, identifier=identifier or None))
        return harvest.File(file, results, responses.page(root))

    def record(self, path: Path, root: etree._Element, name: str) -> Validation:
        """Judge one record. Messages call it by `name`."""
        checked, errors = [], []
        problems, warnings = document.beyond_schema(root), document.warnings(root)
        try:
            edition = bundle.edition(root)
        except bundle.UnsupportedRootError as error:
            if self._iso_decides:
                return Validation(file=str(path), error=f"{name}: {error}")
        else:
            against_iso = document.against_schema(root, edition)
            (problems if self._iso_decides else warnings).extend(against_iso)
            if self._iso_decides or not against_iso:
                checked.append(f"ISO {edition}")
        for check in self._checks:
            try:
                failed, advised = check.run(path, root)
            except LineageError as error:
                errors.append(str(error))
            else:
                checked.append(check.name)
                problems += failed
                warnings += advised
        return Validation(
            file=str(path),
            checked=tuple(checked),
            problems=self._shown(problems, root),
            warnings=self._shown(warnings, root),
            error=f"{name}: {' '.join(errors)}" if errors else None,
        )

    def _shown(self, problems: list[Problem], root: etree._Element) -> tuple[Problem, ...]:
        """Sort the problems by line and mask them. They quote the file, which may hold a secret."""
        # The config does not describe a record of the user's own.
        is_ours = bool(problems) and encode.has_notice(root)
        return tuple(
            Problem(
                self._mask(p.rule), self._mask(p.message), p.line, p.config_key if is_ours else None
            )
            for p in sorted(problems, key=lambda problem: problem.line or 0)
        )


def schema_paths() -> dict[str, Path]:
    """Give the bundled file of each edition and profile, for other tools to run."""
    editions = {name: bundle.path(name) for name in bundle.EDITIONS}
    config = {"config": bundle.SCHEMAS / "lineage.schema.json"}
    return editions | {name: profiles.path(name) for name in PROFILES} | config
