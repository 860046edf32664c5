"""`publish` against small servers that misbehave as real catalogues do."""

import base64
import datetime
import ipaddress
import ssl
import sys
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
from click.testing import CliRunner
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from lxml import etree
from projects import FRESH_RECORD
from validation.edits import drop, find, put

from dvc_iso_lineage.cli.main import main

CSW = 'xmlns="http://www.opengis.net/cat/csw/2.0.2"'
PASSWORD = "côrrect-horse-7"
LOGIN = {"CSW_USERNAME": "editor", "CSW_PASSWORD": PASSWORD}
BASIC = base64.b64encode(f"editor:{PASSWORD}".encode()).decode()


def summary(inserted=0, updated=0):
    return (
        f"<TransactionResponse {CSW}><TransactionSummary><totalInserted>{inserted}</totalInserted>"
        f"<totalUpdated>{updated}</totalUpdated></TransactionSummary></TransactionResponse>"
    )


def refusal(text):
    return (
        '<ExceptionReport xmlns="http://www.opengis.net/ows"><Exception exceptionCode="Bad">'
        f"<ExceptionText>{text}</ExceptionText></Exception></ExceptionReport>"
    )


class Handler(BaseHTTPRequestHandler):
    """A catalogue of one record. A test can replace its `get` and `post`."""

    def do_GET(self):
        self.answer(self.server.get or self.get)

    def do_POST(self):
        self.body = self.rfile.read(int(self.headers["Content-Length"]))
        self.answer(self.server.post or self.post)

    def get(self, _):
        stored = self.server.stored
        text = "" if stored is None else etree.tostring(stored, encoding="unicode")
        return 200, f"<GetRecordByIdResponse {CSW}>{text}</GetRecordByIdResponse>"

    def post(self, _):
        action = etree.fromstring(self.body)[0]
        self.server.stored = action[0]
        self.server.alter(action[0])
        return 200, summary(inserted=1) if action.tag.endswith("Insert") else summary(updated=1)

    def answer(self, behave):
        self.server.seen.append((self.command, self.headers["Authorization"]))
        status, text, *location = behave(self)
        with suppress(OSError):  # The client may have given up.
            self.send_response(status)
            for url in location:
                self.send_header("Location", url)
            self.end_headers()
            self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@contextmanager
def serving(tls=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}/csw"
        server.get = server.post = server.stored = None
        server.seen, server.alter, server.over = [], lambda _: None, threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.over.set()
            server.shutdown()


@pytest.fixture
def server():
    with serving() as server:
        yield server


@pytest.fixture
def publish(project):
    def publish(url, *arguments, status, file="record.xml", **env):
        command = ["publish", file, "--csw", url, *arguments, "-C", str(project.root)]
        result = CliRunner().invoke(main, command, env=env, catch_exceptions=False)
        assert result.exit_code == status, result.output
        for secret in (PASSWORD, BASIC, "s3cr3t"):
            assert secret not in result.output
        return result.output

    return publish


def test_insert_then_update_with_credentials(publish, server):
    assert "Inserted 5b0f6c1e" in publish(server.url, status=0, **LOGIN)
    assert server.seen == [(method, f"Basic {BASIC}") for method in ("GET", "POST", "GET")]
    assert "Updated 5b0f6c1e" in publish(server.url, status=0, CSW_TOKEN="s3cr3t")
    assert server.seen[-1] == ("GET", "Bearer s3cr3t")


def test_a_dry_run_opens_no_connection(publish, server):
    assert "Dry run" in publish(server.url, "--dry-run", "--profile", "gemini", status=0)
    assert server.seen == []


@pytest.mark.parametrize(
    ("edit", "rule"),
    [
        (drop("contact"), "xsd"),
        (drop("fileIdentifier"), "no-identifier"),
        (drop("lineage"), "no-lineage"),
        (drop("topicCategory"), "MI-5a"),
        (put("LI_Source//code/*", "0" * 32), "outdated-source"),
        (drop("processStep"), "missing-stage"),
    ],
)
def test_a_bad_record_is_not_sent(publish, project, server, edit, rule):
    tree = etree.parse(project / "record.xml")
    edit(tree.getroot())
    tree.write(project / "record.xml")
    assert f"[{rule}]" in publish(server.url, "--profile", "gemini", status=1)
    assert server.seen == []


def test_the_profile_of_the_config_applies(publish, project, server):
    project.edit("record.xml", "Land cover", "Trees")
    publish(server.url, "--dry-run", status=0)
    project.write({"metadata/lineage.yaml": "profile: inspire\n"})
    assert "[1.4]" in publish(server.url, status=1)


def test_a_bare_lineage_is_not_sent(publish, project, server):
    project.tool("emit")
    assert "[not-a-record]" in publish(server.url, file="metadata/lineage.xml", status=1)
    assert server.seen == []


def test_a_failed_check_stops_it(publish, project, server):
    project.write({"report.json": "{}"})
    assert "hash-mismatch" in publish(server.url, status=1)
    assert server.seen == []
    publish(server.url, "--target", "scaled.txt", status=0)


@pytest.mark.parametrize(
    ("answer", "status", "message"),
    [
        ((200, summary()), 1, "0 inserted"),
        ((200, summary(inserted=1)), 1, "does not return it"),
        ((200, "<html>Please log in"), 1, "without confirming it"),
        ((400, refusal("No such schema")), 1, "refused: Bad No such schema"),
        ((200, refusal(f"Not {PASSWORD}\n::error::Basic {BASIC}")), 1, "refused: Bad Not "),
        ((401, PASSWORD), 2, "denied access"),
        ((500, PASSWORD), 2, "HTTP 500"),
    ],
)
def test_rejections(publish, server, answer, status, message):
    server.post = lambda _: answer
    output = publish(server.url, status=status, **LOGIN)
    assert message in output
    assert "\n::" not in output


def test_0_updated(publish, server):
    publish(server.url, status=0)
    server.post = lambda _: (200, summary())
    assert "0 updated" in publish(server.url, status=1)


@pytest.mark.parametrize(
    ("alter", "message"),
    [
        (drop("lineage"), "without its lineage"),
        (drop("processStep"), "another lineage"),
        (drop("LI_Lineage/source"), "another lineage"),
        (put("statement/*", "Cut short"), "another lineage"),
    ],
)
def test_lineage_that_the_catalogue_lost(publish, server, alter, message):
    server.alter = alter
    assert message in publish(server.url, status=1)


def test_a_catalogue_may_indent_and_stamp_the_record(publish, server):
    def tidy(root):
        etree.indent(root, "\t")
        find(root, "dateStamp/*").text = "2030-01-01"

    server.alter = tidy
    assert "read back unchanged" in publish(server.url, status=0)


def test_an_answer_cannot_read_a_file(publish, project, server):
    entity = f'<!DOCTYPE a [<!ENTITY e SYSTEM "{(project / "key").as_uri()}">]>'
    project.write({"key": "s3cr3t"})
    server.get = lambda _: (200, entity + refusal("&e;"))
    assert "does not answer as a CSW" in publish(server.url, status=2)


def test_a_redirect_is_not_followed(publish, server):
    with serving() as other:
        server.get = lambda _: (307, "", f"{other.url}?ticket=s3cr3t")
        assert f"redirects to {other.url}." in publish(server.url, status=2, **LOGIN)
    assert other.seen == []


def test_a_catalogue_that_never_finishes(publish, server):
    def trickle(handler):
        with suppress(OSError):
            while not server.over.wait(0.05):
                handler.wfile.write(b"H")
        return 200, ""

    server.post = trickle
    output = publish(server.url, "--timeout", "2", status=2)
    assert "did not answer within 2 s" in output
    assert "not known whether" in output


def test_an_address_is_shown_without_its_secrets(publish):
    with serving() as closed:
        url = closed.url
    assert f"{url} cannot be reached" in publish(f"{url}?k=s3cr3t", status=2)
    assert "CSW_PASSWORD" in publish(url.replace("//", "//editor:s3cr3t@"), status=2)
    assert "must be a URL" in publish("editor:s3cr3t@host/csw", status=2)
    assert "incomplete" in publish(url, status=2, CSW_PASSWORD=PASSWORD)
    assert "cannot be reached" in publish(url, status=2, CSW_TOKEN="s3cr3t\nmore")


def test_credentials_need_tls(publish):
    output = publish("http://catalogue.invalid/csw", "--dry-run", status=2, **LOGIN)
    assert "not sent without TLS" in output


def self_signed(file):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "test")])
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(address, False).sign(key, hashes.SHA256())
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    file.write_bytes(certificate.public_bytes(pem) + private)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(file)
    return context


def test_tls_is_verified(publish, tmp_path):
    with serving(self_signed(tmp_path / "own.pem")) as server:
        assert "REQUESTS_CA_BUNDLE" in publish(server.url, status=2, **LOGIN)
        assert server.seen == []
        publish(server.url, status=0, REQUESTS_CA_BUNDLE=str(tmp_path / "own.pem"), **LOGIN)


def test_the_missing_extra_is_named(publish, server, monkeypatch):
    monkeypatch.delitem(sys.modules, "dvc_iso_lineage.catalogue.endpoint", raising=False)
    monkeypatch.setitem(sys.modules, "requests", None)
    assert "pip install 'dvc-iso-lineage[csw]'" in publish(server.url, status=2)


def test_only_a_call_needs_the_extra(project, server):
    script = f"""if True:
        import sys
        sys.modules["requests"] = None
        from dvc_iso_lineage.api import *
        try:
            publish("record.xml", "{server.url}")
        except Exception as error:
            print(error)"""
    assert "pip install 'dvc-iso-lineage[csw]'" in project.run(sys.executable, "-c", script).stdout


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        ([put("citation/*/title/*", "Rivers"), drop("citation/*/identifier")], "`Rivers`"),
        ([drop("dateStamp")], "date cannot be read"),
    ],
)
def test_a_record_that_may_be_other_work_is_replaced_only_by_force(publish, server, edits, message):
    publish(server.url, status=0)
    for edit in edits:
        edit(server.stored)
    server.seen.clear()
    assert message in publish(server.url, status=1)
    assert server.seen == [("GET", None)]
    publish(server.url, "--force", status=0)


def test_a_newer_record_is_replaced_only_by_force(publish, server):
    publish(server.url, status=0)
    assert "another title" not in publish(server.url, status=0)
    find(server.stored, "dateStamp/*").text = "2999-01-01"
    find(server.stored, "citation/*/title/*").text = "Edited since"
    server.seen.clear()
    assert "--force" in publish(server.url, status=1)
    assert server.seen == [("GET", None)]
    assert "another title: Edited since" in publish(server.url, "--force", status=0)


class GeoNetwork:
    """Takes transactions at a second address, hides records from guests, and splits a GET's id."""

    def __init__(self, server, publication, declined):
        self.server, self.publication, self.declined = server, publication, declined
        self.stored_at = []
        server.get, server.post = self.get, self.post

    def get(self, handler):
        query = dict(parse_qsl(urlsplit(handler.path).query))
        if query["request"] != "GetCapabilities":
            return self.find(handler, query["id"].split(","))
        return 200, (
            f'<Capabilities {CSW}><Operation xmlns="http://www.opengis.net/ows" name="Transaction">'
            f'<DCP><HTTP><Post xmlns:l="http://www.w3.org/1999/xlink" l:href="{self.publication}"/>'
            "</HTTP></DCP></Operation></Capabilities>"
        )

    def post(self, handler):
        request = etree.fromstring(handler.body)
        if request.tag.endswith("GetRecordById"):
            return self.find(handler, [request.findtext("{*}Id")])
        if "/csw-publication" not in handler.path:
            return self.declined
        self.stored_at.append(handler.path)
        return handler.post(handler)

    def find(self, handler, identifiers):
        stored = self.server.stored
        if stored is None or find(stored, "fileIdentifier/*").text not in identifiers:
            return 200, f"<GetRecordByIdResponse {CSW}/>"
        return handler.get(handler) if handler.headers["Authorization"] else (200, refusal("No"))


ELSEWHERE = (200, "<response><info>Not here</info></response>")


@pytest.mark.parametrize(
    "declined", [ELSEWHERE, (405, ""), (400, refusal("").replace("Bad", "OperationNotSupported"))]
)
def test_transactions_go_where_the_capabilities_say(publish, server, declined):
    catalogue = GeoNetwork(server, f"{server.url}-publication", declined)
    assert "Inserted" in publish(f"{server.url}?key=s3cr3t", status=0, **LOGIN)
    assert "Updated" in publish(server.url, status=0, **LOGIN)
    assert catalogue.stored_at == ["/csw-publication?key=s3cr3t", "/csw-publication"]


@pytest.mark.parametrize("change", ["port", "scheme", "host"])
def test_nothing_is_sent_to_another_origin(publish, server, change):
    with serving() as other:
        named = {
            "port": other.url,
            "scheme": server.url.replace("http", "https"),
            "host": server.url.replace("127.0.0.1", "localhost"),
        }[change] + "-publication"
        catalogue = GeoNetwork(server, f"{named}?ticket=s3cr3t", ELSEWHERE)
        assert f"takes transactions at {named}," in publish(server.url, status=1, **LOGIN)
    assert other.seen == catalogue.stored_at == []


def test_a_refused_record_is_not_sent_again(publish, server):
    catalogue = GeoNetwork(server, f"{server.url}-publication", (200, refusal("Invalid")))
    assert "refused: Bad Invalid" in publish(server.url, status=1, **LOGIN)
    assert catalogue.stored_at == []


def test_an_identifier_with_a_comma(publish, project, server):
    GeoNetwork(server, "", ELSEWHERE)
    project.edit("record.xml", "5b0f6c1e", "woods,2024")
    for action in ("Inserted", "Updated"):
        assert f"{action} woods,2024" in publish(f"{server.url}-publication", status=0, **LOGIN)


def test_a_record_is_sent_without_the_response_that_it_was_saved_in(publish, project, server):
    record = (project / "record.xml").read_text()
    project.write({"record.xml": f"<GetRecordByIdResponse {CSW}>{record}</GetRecordByIdResponse>"})
    assert "Inserted 5b0f6c1e" in publish(server.url, status=0)
    assert etree.QName(server.stored).localname == "MD_Metadata"


DESCRIBED = """\
    record:
      identifier: readings-1
      title: Readings
      abstract: The readings, scaled.
      language: eng
      access: noLimitations
      published: 2020-03-01
      metadata_date: 2020-03-02
      contact: {organisation: Example Survey, email: data@example.org}
    """


def test_a_record_from_an_older_config_is_noticed_whatever_the_target(publish, project, server):
    project.write({"metadata/lineage.yaml": DESCRIBED}).tool("record")
    project.tool("record", "-o", "copy.xml", "--dialect", "19115-2")
    kept, options = "metadata/record.xml", (server.url, "--dry-run", "--target", "scale")
    for file in (kept, "copy.xml"):
        assert "warning" not in publish(*options, file=file, status=0).replace("0 warnings", "")
    project.edit("metadata/lineage.yaml", "noLimitations", "INSPIRE_Directive_Article13_1e")
    assert "outdated-xml" in publish(*options, file=kept, status=1)
    assert "copy.xml is not what" in publish(*options, file="copy.xml", status=0)


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        ("edition: '1'", "edition: '1'", "other results under edition 1"),
        ("edition: '1'", "", "other results under edition 1"),
        ("uri: 'doi:10.5555/A'", "uri: 'https://doi.org/10.5555/a'", "under the DOI 10.5555/a"),
        ("edition: '1', uri: 'doi:10.5555/a'", "edition: '2', uri: 'doi:10.5555/a'", "Updated"),
        ("uri: 'https://example.org/a'", "uri: 'https://example.org/a'", "Updated"),
    ],
)
def test_other_results_need_another_edition(project, publish, server, before, after, said):
    def sent(keys, *options, status=0):
        config = FRESH_RECORD.replace("keep_fresh: true", keys)
        project.write({"metadata/lineage.yaml": config}).tool("record")
        return publish(server.url, *options, status=status, file="metadata/record.xml")

    sent(before)
    assert "Updated" in sent(f"licence: MIT, {before}")
    project.write({"params.yaml": "factor: 3\n"}).dvc("repro")
    assert said in sent(after, status=int(said != "Updated"))
    assert "Updated" in sent(after, "--force")
