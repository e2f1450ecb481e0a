"""Keeping known secrets out of whatever is shown or stored."""

import re
from collections.abc import Iterable
from urllib.parse import quote, quote_plus

MASK = "••••"
# A shorter secret turns up inside ordinary words by chance, and masking it there would give it away.
_DISTINCTIVE = 8


class Redactor:
    def __init__(self, secrets: Iterable[str] = ()) -> None:
        spellings = {
            spelling
            for secret in secrets
            if secret.strip()
            for spelling in (secret, " ".join(secret.split()), quote(secret, safe=""), quote_plus(secret))
        }
        patterns = [
            re.escape(spelling) if len(spelling) >= _DISTINCTIVE else rf"(?<!\w){re.escape(spelling)}(?!\w)"
            for spelling in sorted(spellings, key=len, reverse=True)
        ]
        self._pattern = re.compile("|".join(patterns)) if patterns else None

    def __bool__(self) -> bool:
        return self._pattern is not None

    def text(self, text: str) -> str:
        return self._pattern.sub(MASK, text) if self._pattern and text else text

    def address(self, address: str) -> str:
        """Mask an address. A short secret in its host or path is a coincidence, as `admin` is in `/admin/`."""
        if not self._pattern:
            return address
        path_end = len(re.split(r"[?#]", address, maxsplit=1)[0])
        return self._pattern.sub(
            lambda found: found[0] if found.start() < path_end and len(found[0]) < _DISTINCTIVE else MASK, address
        )
