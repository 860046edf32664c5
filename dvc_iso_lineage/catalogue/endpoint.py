"""Send HTTP requests to one address, with a time limit. No error message contains a secret."""

import base64
import os
import re
from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import Any, TypeVar
from urllib.parse import SplitResult, parse_qsl, urlencode, urljoin, urlsplit

import requests

from dvc_iso_lineage.errors import LineageError, RejectedError
from dvc_iso_lineage.files import xml
from dvc_iso_lineage.masking import masker
from dvc_iso_lineage.model.config import Mask
from dvc_iso_lineage.text import wording

_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1")

Value = TypeVar("Value")


class Endpoint:
    def __init__(self, kind: str, url: str, timeout: float, media: str = "application/xml") -> None:
        """The credentials come from variables that start with `kind`, such as CSW_TOKEN."""
        self.url, self._timeout, self._media = url, timeout, media
        variables = [f"{kind.upper()}_{name}" for name in ("USERNAME", "PASSWORD", "TOKEN")]
        self._advice = "Set {} and {}, or {}.".format(*variables)
        self._authorization, secrets = _credentials(variables, self._advice)
        _check(url, bool(self._authorization), self._advice)
        # An API key in the query may have any name, so mask every long value. Short values, such as
        # "CSW" and "2.0.2", stay readable.
        secrets += [value for _, value in parse_qsl(urlsplit(url).query) if len(value) >= 8]
        self._mask = masker.Masker(Mask(), secrets)
        self.name = self.safe(_bare(url))

    def safe(self, text: str) -> str:
        """Mask and shorten a server's text for printing. The server may echo our credentials."""
        return wording.line(self._mask.prose(text))[:500]

    def beside(self, url: str) -> str:
        """Return the address for a URL that the server named, if it has the origin of ours.

        Only its path and query are taken, so the login and the record can go nowhere else.
        """
        ours = urlsplit(self.url)
        try:
            theirs = urlsplit(urljoin(self.url, url))
            same = _origin(theirs) == _origin(ours)
        except ValueError:
            raise RejectedError("The catalogue's address for transactions is no URL.") from None
        if not same:
            raise RejectedError(
                f"The catalogue takes transactions at {self.safe(_bare(theirs.geturl()))}, which "
                "has another host, port or scheme. If that is the catalogue, give it instead."
            )
        query = dict(parse_qsl(f"{ours.query}&{theirs.query}", keep_blank_values=True))
        return ours._replace(path=theirs.path, query=urlencode(query)).geturl()

    def send(self, url: str, body: bytes | None) -> tuple[int, bytes]:
        """GET, or POST a body, and return the status and the answer."""
        # `from None`, because the causes quote the URL and the headers.
        try:
            return _within(self._timeout, lambda: self._exchange(url, body))
        except (TimeoutError, requests.Timeout):
            cause = f"did not answer within {self._timeout:g} s. Try again, or raise --timeout."
        except requests.exceptions.SSLError as error:
            cause = (
                f"has no TLS connection that can be verified ({self._reason(error)}). "
                "For a private certificate authority, set REQUESTS_CA_BUNDLE to its file."
            )
        except (OSError, ValueError) as error:
            cause = f"cannot be reached ({self._reason(error)}). Check the address."
        raise LineageError(f"{self.name} {cause}") from None

    def _exchange(self, url: str, body: bytes | None) -> tuple[int, bytes]:
        with requests.request(
            "GET" if body is None else "POST",
            url,
            data=body,
            headers={"Accept": self._media, "Content-Type": self._media},
            auth=self._authorise,
            timeout=self._timeout,
            # A redirect would hand the record to another address, or turn a POST into a GET.
            allow_redirects=False,
            stream=True,
        ) as response:
            if response.is_redirect:
                target = self.safe(_bare(urljoin(url, response.headers["Location"])))
                raise LineageError(
                    f"{self.name} redirects to {target}. If that is the catalogue, give it instead."
                )
            if response.status_code in (401, 403):
                rights = " The account must be allowed to edit records." if body else ""
                raise LineageError(
                    f"{self.name} denied access (HTTP {response.status_code}). "
                    f"{self._advice}{rights}"
                )
            content = bytearray()
            for chunk in response.iter_content(1 << 20):
                content += chunk
                if len(content) > xml.MAX_BYTES:
                    raise LineageError(f"{self.name} sent more than a record can hold.")
            return response.status_code, bytes(content)

    def _authorise(self, request: Any) -> Any:
        """Add the credentials. Passing any `auth` also stops requests from using ~/.netrc."""
        if self._authorization:
            request.headers["Authorization"] = self._authorization
        return request

    def _reason(self, error: BaseException) -> str:
        while cause := error.__cause__ or error.__context__:
            error = cause
        reason = getattr(error, "verify_message", None) or getattr(error, "strerror", None)
        return self.safe(reason or type(error).__name__)


def _credentials(variables: list[str], advice: str) -> tuple[str | None, list[str]]:
    """Return the Authorization header, and the secrets that must not be shown."""
    user, password, token = (os.environ.get(name, "") for name in variables)
    token = token.strip()
    if bool(user) != bool(password) or (user and token):
        raise LineageError(f"The credentials are incomplete, or of both kinds. {advice}")
    if user:
        token = base64.b64encode(os.fsencode(f"{user}:{password}")).decode()
        return f"Basic {token}", [token, password, user]
    return (f"Bearer {token}", [token]) if token else (None, [])


def _check(url: str, has_credentials: bool, advice: str) -> None:
    """Raise if the address is unusable or unsafe. The message omits it, as it may hold a login."""
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise LineageError("The catalogue's address must be a URL, such as https://host/csw.")
    if "@" in parts.netloc:
        raise LineageError(f"Take the login out of the catalogue's address. {advice}")
    if has_credentials and parts.scheme == "http" and not _LOOPBACK.fullmatch(parts.hostname or ""):
        raise LineageError("Credentials are not sent without TLS. Use the https:// address.")


def _origin(url: SplitResult) -> tuple[str, str | None, int]:
    return url.scheme, url.hostname, url.port or (443 if url.scheme == "https" else 80)


def _bare(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.partition(';')[0]}"


def _within(seconds: float, work: Callable[[], Value]) -> Value:
    """Run `work` with an overall time limit. A socket's time-out restarts with every byte."""
    outcome: Future[Value] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    Thread(target=run, daemon=True).start()
    return outcome.result(seconds)
