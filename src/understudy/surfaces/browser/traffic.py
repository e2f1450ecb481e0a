"""Telling a page's requests apart: which are worth waiting for, and which may change something."""

import re
from urllib.parse import urlsplit

from playwright.async_api import Request

_GRAPHQL_QUERY = re.compile(rb'"query"\s*:\s*"(\\n|\s)*(query\b|\{)')


def carries_data(request: Request) -> bool:
    """Whether a request is for a page or its data, rather than a picture, a beacon or an endless stream."""
    if request.resource_type == "script":
        # The browser fetches a shared worker's script for itself: the page sees no headers of it, and never its end.
        return "user-agent" in request.headers
    return request.resource_type in {"document", "xhr", "fetch"}


def may_write(request: Request) -> bool:
    if request.method in {"GET", "HEAD", "OPTIONS", "PROPFIND", "REPORT"} or not carries_data(request):
        return False
    body = request.post_data_buffer or b""
    return not (_GRAPHQL_QUERY.search(body) and b"mutation" not in body)


def summary(request: Request) -> str:
    """A request without its query, which may hold anything."""
    return f"{request.method} {urlsplit(request.url).path}"


def same_owner(one: str, other: str) -> bool:
    """Whether two addresses end in the same two labels, as `app.example.org` and `api.example.org` do."""
    first, second = ((urlsplit(address).hostname or "").split(".")[-2:] for address in (one, other))
    return first == second
