"""Store and fetch a record through CSW 2.0.2."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from lxml import etree
from owslib.catalogue.csw2 import CatalogueServiceWeb
from owslib.util import bind_url

from dvc_iso_lineage.catalogue import records
from dvc_iso_lineage.catalogue.endpoint import Endpoint
from dvc_iso_lineage.errors import InputError, LineageError, RejectedError

_CSW = "{http://www.opengis.net/cat/csw/2.0.2}"
_GMD = "http://www.isotc211.org/2005/gmd"

Parse = Callable[[bytes, str], etree._ElementTree]


class _Requests(CatalogueServiceWeb):  # type: ignore[misc]
    """OWSLib writes each request, into `request`, but does not send it.

    Its own transport has no time-out on a POST, follows redirects, and puts the URL in its errors.
    """

    def _invoke(self) -> None:
        self._exml = etree.Element("unsent")


class Catalogue:
    def __init__(self, endpoint: Endpoint, parse: Parse) -> None:
        self._endpoint, self._parse = endpoint, parse
        self._owslib: Any = _Requests(endpoint.url, skip_caps=True)

    def existing(self, record: etree._Element) -> etree._Element | None:
        try:
            return self.fetch(record)
        except RejectedError:
            # Some report an unknown identifier as an error. Any other will recur on the insert.
            return None

    def title(self, stored: etree._Element) -> str:
        """Give a title from the catalogue in a form that can be printed."""
        return self._endpoint.safe(records.title(stored))

    def fetch(self, record: etree._Element) -> etree._Element | None:
        """Get the catalogue's copy. Only the full one, in its own schema, has the lineage."""
        identifier = records.identifier(record)
        self._owslib.getrecordbyid([identifier], esn="full", outputschema=_schema(record)[1])
        answer = self._ask(bind_url(self._owslib.url) + self._owslib.request, None)
        if answer is None or answer.tag != f"{_CSW}GetRecordByIdResponse":
            raise LineageError(
                f"{self._endpoint.name} does not answer as a CSW 2.0.2 service. Check the address."
            )
        return next((r for r in answer.iterfind("*") if records.identifier(r) == identifier), None)

    def store(self, record: etree._Element, update: bool) -> None:
        action, total = ("update", "Updated") if update else ("insert", "Inserted")
        self._owslib.transaction(action, _schema(record)[0], etree.tostring(record))
        request = self._owslib.request
        # A prefix that only an xsi:type uses looks unused.
        types = request.xpath("//@*[local-name() = 'type']")
        etree.cleanup_namespaces(request, keep_ns_prefixes={t.partition(":")[0] for t in types})
        body = etree.tostring(request, encoding="UTF-8", xml_declaration=True)
        try:
            answer = self._ask(self._owslib.url, body)
        except RejectedError:
            raise
        except LineageError as error:
            raise LineageError(f"{error} It is not known whether the record was stored.") from None
        count = "" if answer is None else answer.findtext(f".//{_CSW}total{total}", "").strip()
        if not (count.isdecimal() and int(count)):
            said = f"0 {total.lower()}" if count == "0" else "without confirming it"
            raise RejectedError(f"The catalogue answered the {action} {said}.")

    def _ask(self, url: str, body: bytes | None) -> etree._Element | None:
        """Give the answer, or None if it is not XML."""
        status, content = self._endpoint.send(url, body)
        try:
            answer = self._parse(content, "answer").getroot()
        except InputError:
            answer = None
        if answer is not None and etree.QName(answer).localname.endswith("ExceptionReport"):
            said = " ".join(answer.xpath("//@exceptionCode | //text()"))
            raise RejectedError(f"The catalogue refused: {self._endpoint.safe(said)}")
        if status >= 300:
            raise LineageError(f"{self._endpoint.name} answered with HTTP {status}.")
        return answer


def _schema(record: etree._Element) -> tuple[str, str]:
    """Give CSW's type name and output schema. An MI_Metadata goes by those of MD_Metadata."""
    namespace = etree.QName(record).namespace or ""
    return ("mdb:MD_Metadata", namespace) if "/mdb/" in namespace else ("gmd:MD_Metadata", _GMD)
