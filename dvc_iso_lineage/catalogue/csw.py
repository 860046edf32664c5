"""Store and fetch a record through CSW 2.0.2."""

from copy import deepcopy
from urllib.parse import parse_qsl, urlencode, urlsplit

from lxml import etree

from dvc_iso_lineage.catalogue import records
from dvc_iso_lineage.catalogue.endpoint import Endpoint
from dvc_iso_lineage.errors import InputError, LineageError, RejectedError
from dvc_iso_lineage.files import xml
from dvc_iso_lineage.iso.namespaces import GMD

_NAMESPACE = "http://www.opengis.net/cat/csw/2.0.2"
_CSW = f"{{{_NAMESPACE}}}"
_SERVICE = {"service": "CSW", "version": "2.0.2"}


def fetch(endpoint: Endpoint, record: etree._Element) -> etree._Element | None:
    """Get the catalogue's copy of a record, in full and in its own schema, to get the lineage."""
    identifier = records.identifier(record)
    url = _url(
        endpoint,
        **_SERVICE,
        request="GetRecordById",
        outputFormat="application/xml",
        outputSchema=_schema(record)[1],
        elementsetname="full",
        id=identifier,
    )
    answer = _ask(endpoint, url, None)
    if answer is None or answer.tag != f"{_CSW}GetRecordByIdResponse":
        raise LineageError(
            f"{endpoint.name} does not answer as a CSW 2.0.2 service. Check the address."
        )
    return next((r for r in answer.iterfind("*") if records.identifier(r) == identifier), None)


def store(endpoint: Endpoint, record: etree._Element, update: bool) -> None:
    """Insert or update a record. Raise `RejectedError` unless the catalogue confirms it."""
    action, total = ("Update", "Updated") if update else ("Insert", "Inserted")
    request = etree.Element(f"{_CSW}Transaction", _SERVICE, nsmap={"csw": _NAMESPACE})
    attributes = {} if update else {"typeName": _schema(record)[0]}
    etree.SubElement(request, f"{_CSW}{action}", attributes).append(deepcopy(record))
    body = etree.tostring(request, encoding="UTF-8", xml_declaration=True)
    try:
        answer = _ask(endpoint, _url(endpoint), body)
    except RejectedError:
        raise
    except LineageError as error:
        raise LineageError(f"{error} It is not known whether the record was stored.") from None
    count = "" if answer is None else answer.findtext(f".//{_CSW}total{total}", "").strip()
    if not (count.isdecimal() and int(count)):
        said = f"0 {total.lower()}" if count == "0" else "without confirming it"
        raise RejectedError(f"The catalogue answered the {action.lower()} {said}.")


def _url(endpoint: Endpoint, **query: str) -> str:
    """Add `query` to the address. Keep its own query, except a pasted GetCapabilities request."""
    parts = urlsplit(endpoint.url)
    given = parse_qsl(parts.query, keep_blank_values=True)
    kept = [(key, value) for key, value in given if key.lower() not in (*_SERVICE, "request")]
    return parts._replace(query=urlencode([*kept, *query.items()])).geturl()


def _ask(endpoint: Endpoint, url: str, body: bytes | None) -> etree._Element | None:
    """Send a request, and return the root of the answer, or None if the answer is not XML."""
    status, content = endpoint.send(url, body)
    try:
        answer = xml.parse(content, "answer").getroot()
    except InputError:
        answer = None
    if answer is not None and etree.QName(answer).localname.endswith("ExceptionReport"):
        said = " ".join(answer.xpath("//@exceptionCode | //text()"))
        raise RejectedError(f"The catalogue refused: {endpoint.safe(said)}")
    if status >= 300:
        raise LineageError(f"{endpoint.name} answered with HTTP {status}.")
    return answer


def _schema(record: etree._Element) -> tuple[str, str]:
    """Return CSW's type name and output schema. An MI_Metadata uses those of MD_Metadata."""
    namespace = etree.QName(record).namespace or ""
    return ("mdb:MD_Metadata", namespace) if "/mdb/" in namespace else ("gmd:MD_Metadata", GMD)
