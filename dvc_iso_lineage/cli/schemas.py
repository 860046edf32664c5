"""`schemas`"""

import click

from dvc_iso_lineage.cli import options
from dvc_iso_lineage.errors import LineageError


@click.command()
@click.argument("name", required=False)
@options.directory
def schemas(name: str | None) -> None:
    """Print the path of a bundled schema, or list them all.

    \b
    NAME is a dialect, a profile or `config`. For example:
      xmllint --nonet --noout --schema "$(dvc-iso-lineage schemas 19139)" lineage.xml
    """
    from dvc_iso_lineage.commands.schemas import schema_paths

    paths = schema_paths()
    if name is None:
        options.result("".join(f"{known:<14}{path}\n" for known, path in paths.items()))
    elif name in paths:
        options.result(f"{paths[name]}\n")
    else:
        raise LineageError(f"There is no schema {name!r}. Choose from: {', '.join(paths)}.")
