"""Read each format back with a parser that is not ours."""

import json
import re
import subprocess

import lxml.html
import pyarrow.parquet as pq
from lxml import etree
from prov.model import ProvDocument

from dvc_iso_lineage.commands.export import export, export_tables

FORMATS = "json html mermaid dot prov-json prov-n openlineage parquet".split()
SECRET = "planted-4f9c1e7b"
REASON = "Kept as it was published"
CASES = {
    "script": "<script>alert(1)<!--",
    "quotes": 'a"b\'c"""]',
    "backticks": "```x`",
    "bar": "a|b&amp;#35;",
    "newline": "one\ntwo",
}


def events(project, *targets, **options):
    text = export("openlineage", targets, folder=project.root, **options)
    return [json.loads(line) for line in text.splitlines()]


def provenance(project, form="prov-json"):
    parser = {"prov-json": "json", "prov-n": "provn"}[form]
    return ProvDocument.deserialize(content=export(form, folder=project.root), format=parser)


def tables(project, folder, *targets):
    return {p.stem: pq.read_table(p) for p in export_tables(folder, targets, folder=project.root)}


def drawn(project, dot):
    """Give Graphviz's picture."""
    text = export("dot", folder=project.root).encode()
    done = subprocess.run([dot, "-Tsvg"], input=text, capture_output=True, check=True)
    assert not done.stderr
    return etree.fromstring(done.stdout)


def labels(diagram):
    """Give the lines of Mermaid's labels. No line may hold anything but codes and plain text."""
    found = []
    for line in diagram.splitlines()[3:]:
        shape = r'  \w+[(\[/]+"((?:<br>|#\d+;|[^"<>`|&#;\\])+)"[/\])]+(?::::fault|:::note)?'
        if not re.fullmatch(r'  \w+ [-=.~]+[>x]?(\|"[a-z ]+"\|)? \w+', line):
            found += re.fullmatch(shape, line)[1].split("<br>")
    return [re.sub(r"#(\d+);", lambda code: chr(int(code[1])), each) for each in found]


def strings(data):
    if isinstance(data, dict):
        data = [*data, *data.values()]
    if isinstance(data, (list, tuple)):
        return [text for each in data for text in strings(each)]
    return [str(data)]


def texts(project, form, folder, program):
    """Give every piece of text that a reader of the format gets."""
    if form == "parquet":
        return strings([table.to_pylist() for table in tables(project, folder).values()])
    if form == "dot":
        return [each.text for each in drawn(project, program("dot")).iter("{*}text")]
    if form.startswith("prov"):
        return strings([record.attributes for record in provenance(project, form).get_records()])
    if form == "openlineage":
        return strings(events(project))
    text = export(form, folder=project.root)
    if form == "html":
        return [*lxml.html.fromstring(text).itertext()]
    return labels(text) if form == "mermaid" else strings(json.loads(text))
