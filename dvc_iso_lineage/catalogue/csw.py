"""Store and fetch a record through CSW 2.0.2."""

from copy import deepcopy
from urllib.parse import parse_qsl, urlencode, urlsplit

from lxml import etree

from dvc_iso_lineage.catalogue.endpoint import Endpoint
from dvc_iso_lineage.catalogue.records import DialectRejectedError
from dvc_iso_lineage.errors import InputError, LineageError, RejectedError
from dvc_iso_lineage.files import xml
from dvc_iso_lineage.iso import host
from dvc_iso_lineage.iso.namespaces import GMD, XLINK

_NAMESPACE = "http://www.opengis.net/cat/csw/2.0.2"
_CSW = f"{{{_NAMESPACE}}}"
_SERVICE = {"service": "CSW", "version": "2.0.2"}
_PREFIXES = {"csw": _NAMESPACE}

# The HTTP status, and the root of the answer, or None if the answer is not XML.
_Reply = tuple[int, etree._Element | None]


def fetch(endpoint: Endpoint, record: etree._Element, other: str = "") -> etree._Element | None:
    """Get the catalogue's copy of a record, in full and in its own schema, to get the lineage.

    With `other`, get the record that has that identifier instead.
    """
    identifier = other or host.identifier(record)
    options = {**_SERVICE, "outputFormat": "application/xml", "outputSchema": _schema(record)[1]}
    # Every catalogue must take a GET, but its `id` is a list, split at commas.
    if "," in identifier:
        request = etree.Element(f"{_CSW}GetRecordById", options, _PREFIXES)
        etree.SubElement(request, f"{_CSW}Id").text = identifier
        etree.SubElement(request, f"{_CSW}ElementSetName").text = "full"
        reply = _send(endpoint, _url(endpoint.url), request)
    else:
        query = {"request": "GetRecordById", "elementsetname": "full", "id": identifier}
        reply = _send(endpoint, _url(endpoint.url, **options, **query))
    answer = _accepted(endpoint, reply)
    if answer is None or answer.tag != f"{_CSW}GetRecordByIdResponse":
        raise LineageError(
            f"{endpoint.name} does not answer as a CSW 2.0.2 service. Check the address."
        )
    return next((r for r in answer.iterfind("*") if host.identifier(r) == identifier), None)


def store(endpoint: Endpoint, record: etree._Element, update: bool) -> None:
    """Insert or update a record. Raise `RejectedError` unless the catalogue confirms it."""
    action, total = ("Update", "Updated") if update else ("Insert", "Inserted")
    request = etree.Element(f"{_CSW}Transaction", _SERVICE, _PREFIXES)
    attributes = {} if update else {"typeName": _schema(record)[0]}
    etree.SubElement(request, f"{_CSW}{action}", attributes).append(deepcopy(record))
    try:
        # The user's address comes first, as capabilities are often wrong behind a proxy.
        given = _url(endpoint.url)
        reply = _send(endpoint, given, request)
        if _takes_no_transactions(reply) and (named := _for_transactions(endpoint)) != given:
            reply = _send(endpoint, named, request)
        answer = _accepted(endpoint, reply)
    except RejectedError:
        raise
    except LineageError as error:
        raise LineageError(f"{error} It is not known whether the record was stored.") from None
    count = "" if answer is None else answer.findtext(f".//{_CSW}total{total}", "").strip()
    if not (count.isdecimal() and int(count)):
        said = f"0 {total.lower()}" if count == "0" else "without confirming it"
        raise RejectedError(f"The catalogue answered the {action.lower()} {said}.")


def _takes_no_transactions(reply: _Reply) -> bool:
    status, answer = reply
    if answer is None or status in (404, 405):
        return status in (404, 405)
    if _is_refusal(answer):
        return "OperationNotSupported" in answer.xpath("//@exceptionCode")
    # GeoNetwork's address for searching answers with a <response> of its own.
    return status == 200 and answer.tag != f"{_CSW}TransactionResponse"


def _for_transactions(endpoint: Endpoint) -> str:
    """Return the address that the capabilities name for transactions, or else the user's."""
    query = {"service": "CSW", "request": "GetCapabilities", "acceptVersions": "2.0.2"}
    _, answer = _send(endpoint, _url(endpoint.url, **query))
    post = None if answer is None else answer.find(".//{*}Operation[@name='Transaction']//{*}Post")
    named = "" if post is None else post.get(f"{{{XLINK}}}href", "").strip()
    return _url(endpoint.beside(named) if named else endpoint.url)


def _url(address: str, **query: str) -> str:
    """Add `query` to the address. Keep its own query, except a pasted GetCapabilities request."""
    parts = urlsplit(address)
    given = parse_qsl(parts.query, keep_blank_values=True)
    kept = [(key, value) for key, value in given if key.lower() not in (*_SERVICE, "request")]
    return parts._replace(query=urlencode([*kept, *query.items()])).geturl()


def _send(endpoint: Endpoint, url: str, request: etree._Element | None = None) -> _Reply:
    body = (
        None if request is None else etree.tostring(request, encoding="UTF-8", xml_declaration=True)
    )
    status, content = endpoint.send(url, body)
    try:
        return status, xml.parse(content, "answer").getroot()
    except InputError:
        return status, None


def _accepted(endpoint: Endpoint, reply: _Reply) -> etree._Element | None:
    """Return the answer, or raise if it tells of an error."""
    status, answer = reply
    if answer is not None and _is_refusal(answer):
        said = " ".join(answer.xpath("//@exceptionCode | //text()"))
        is_of_dialect = "outputschema" in map(str.lower, answer.xpath("//@locator"))
        refusal = DialectRejectedError if is_of_dialect else RejectedError
        raise refusal(f"The catalogue refused: {endpoint.safe(said)}")
    if status >= 300:
        raise LineageError(f"{endpoint.name} answered with HTTP {status}.")
    return answer


def _is_refusal(answer: etree._Element) -> bool:
    return etree.QName(answer).localname.endswith("ExceptionReport")


def _schema(record: etree._Element) -> tuple[str, str]:
    """Return CSW's type name and output schema. An MI_Metadata uses those of MD_Metadata."""
    namespace = etree.QName(record).namespace or ""
    return ("mdb:MD_Metadata", namespace) if "/mdb/" in namespace else ("gmd:MD_Metadata", GMD)
