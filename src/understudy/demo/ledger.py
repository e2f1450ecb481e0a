"""The expense application's data. It lives in memory, and is what every claim of the demo is checked against."""

import re
import threading
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

FIELDS = ("vendor", "category", "amount", "description")
VENDORS = (
    "Alder Office Supply",
    "Bluegate Rail",
    "Copperleaf Catering",
    "Harbourlight Hotels",
    "Kestrel Software",
    "Marlow & Finch Print",
)
CATEGORIES = ("Equipment", "Lodging", "Meals", "Software", "Travel")
MOST_DESCRIPTION = 200  # Characters.

_AMOUNT = re.compile(r"[0-9]{1,6}(\.[0-9]{1,2})?")
_FIRST_NUMBER = 1041
_SAMPLES = (
    ("Alder Office Supply", "Equipment", "64.90", "Whiteboard and markers"),
    ("Marlow & Finch Print", "Equipment", "212.00", "Banners for the trade fair"),
    ("Copperleaf Catering", "Meals", "138.25", "Lunch for the planning day"),
)


@dataclass(frozen=True)
class Claim:
    reference: str
    vendor: str
    category: str
    amount: str
    description: str

    @property
    def values(self) -> dict[str, str]:
        return {field: getattr(self, field) for field in FIELDS}

    def __str__(self) -> str:
        return ", ".join([self.vendor, self.category, f"${self.amount}", *filter(None, [self.description])])


def faults(values: Mapping[str, str]) -> dict[str, str]:
    """What is wrong with a filled form, by field."""
    found = {}
    if values["vendor"] not in VENDORS:
        found["vendor"] = "You must choose one from the list."
    if values["category"] not in CATEGORIES:
        found["category"] = "You must choose one from the list."
    if not (_AMOUNT.fullmatch(values["amount"]) and Decimal(values["amount"])):
        found["amount"] = "This must be a number above zero, such as 42.50."
    if len(values["description"]) > MOST_DESCRIPTION:
        found["description"] = f"This must be at most {MOST_DESCRIPTION} characters."
    return found


class Ledger:
    def __init__(self) -> None:
        self._claims: list[Claim] = []
        self._lock = threading.Lock()
        for sample in _SAMPLES:
            self.add(dict(zip(FIELDS, sample, strict=True)))

    @property
    def claims(self) -> list[Claim]:
        """A copy, oldest first."""
        return list(self._claims)

    def add(self, values: Mapping[str, str]) -> Claim:
        """Keep values that have no `faults`. The reference ends in check digits, so it has to be read, not guessed."""
        kept = {field: values[field] for field in FIELDS} | {"amount": f"{Decimal(values['amount']):.2f}"}
        check = zlib.crc32(repr(kept).encode()) % 97
        with self._lock:
            claim = Claim(f"EX-{_FIRST_NUMBER + len(self._claims)}-{check:02}", **kept)
            self._claims.append(claim)
        return claim
