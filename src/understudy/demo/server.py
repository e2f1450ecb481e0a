"""The expense application, served on loopback in one of two looks."""

import threading
from decimal import Decimal
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from socketserver import TCPServer
from typing import Any, Literal, Self
from urllib.parse import parse_qsl, urlsplit

from jinja2 import Environment, PackageLoader, StrictUndefined

from understudy.demo.ledger import CATEGORIES, FIELDS, VENDORS, Ledger, faults

Look = Literal["classic", "redesign"]

# Each look has its own paths and its own names for the fields, so that neither gives the other away.
_FORM_PATHS = {"classic": "/claims/new", "redesign": "/compose"}
INPUT_NAMES = {
    "classic": {field: field for field in FIELDS},
    "redesign": {"vendor": "c_party", "category": "c_bucket", "amount": "c_value", "description": "c_text"},
}
_ASSETS = {"/classic.css": "text/css", "/redesign.css": "text/css", "/redesign.js": "text/javascript"}
_MOST_BYTES = 16_384


class ExpenseApp:
    """Serves at `url` inside a `with` block. Setting `look` redesigns it from the next request on.

    Attributes:
        submissions: How many forms it has been sent, refused ones included.
    """

    def __init__(self, look: Look = "classic") -> None:
        self.look = look
        self.ledger = Ledger()
        self.submissions = 0
        self._pages = Environment(
            loader=PackageLoader(__package__, "pages"), autoescape=True, undefined=StrictUndefined
        )

    def __enter__(self) -> Self:
        self._server = _Server(("127.0.0.1", 0), partial(_Handler, self))
        self.url = f"http://127.0.0.1:{self._server.server_address[1]}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def list_page(self, saved: str) -> str:
        claims = self.ledger.claims
        return self._render(
            "list",
            claims=claims[::-1],
            total=f"{sum(Decimal(claim.amount) for claim in claims):,.2f}",
            saved=next((claim for claim in claims if claim.reference == saved), None),
        )

    def form_page(self, values: dict[str, str], errors: dict[str, str]) -> str:
        names = INPUT_NAMES[self.look]
        return self._render("form", values=values, errors=errors, names=names, vendors=VENDORS, categories=CATEGORIES)

    def _render(self, page: str, **context: object) -> str:
        template = self._pages.get_template(f"{self.look}-{page}.html")
        return template.render(form_path=_FORM_PATHS[self.look], **context)


class _Server(ThreadingHTTPServer):
    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # HTTPServer's own looks up the host's name, which can take seconds on macOS.

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A browser that hangs up is no news, and any other fault shows as a page that did not load."""


class _Handler(BaseHTTPRequestHandler):
    timeout = 30

    def __init__(self, app: ExpenseApp, *args: Any) -> None:
        self._app = app
        super().__init__(*args)

    def do_GET(self) -> None:
        app, address = self._app, urlsplit(self.path)
        if address.path == "/":
            self._send(app.list_page(dict(parse_qsl(address.query)).get("saved", "")))
        elif address.path == _FORM_PATHS[app.look]:
            self._send(app.form_page(dict.fromkeys(FIELDS, ""), {}))
        elif address.path in _ASSETS:
            asset = files(__package__).joinpath("pages").joinpath(address.path[1:])
            self._send(asset.read_text("utf-8"), kind=_ASSETS[address.path])
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def do_POST(self) -> None:
        app, length = self._app, self.headers.get("Content-Length", "")
        app.submissions += 1
        if not length.isdecimal() or int(length) > _MOST_BYTES:
            return self.send_error(HTTPStatus.BAD_REQUEST)
        form = dict(parse_qsl(self.rfile.read(int(length)).decode(errors="replace")))
        if self.path != _FORM_PATHS[app.look]:
            return self.send_error(HTTPStatus.NOT_FOUND)
        values = {field: form.get(name, "").strip() for field, name in INPUT_NAMES[app.look].items()}
        if errors := faults(values):
            return self._send(app.form_page(values, errors), HTTPStatus.UNPROCESSABLE_ENTITY)
        return self._send("", HTTPStatus.SEE_OTHER, location=f"/?saved={app.ledger.add(values).reference}")

    def _send(self, text: str, status: int = HTTPStatus.OK, kind: str = "text/html", location: str = "") -> None:
        body = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Content-Security-Policy", "default-src 'self'; img-src data:")
        if location:
            self.send_header("Location", location)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """The terminal belongs to the story."""
