"""The one record of whatever happened. Events are kept in order, in named streams such as one for each run."""

from datetime import UTC, datetime
from typing import Annotated, Literal

import msgspec

from understudy.core.store import Store

Kind = Literal["prompt", "thinking", "message", "tool_call", "tool_result", "edit", "notice"]


class Event(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A `tool_call` and its `tool_result` share a `call_id`; only the result has `ok`."""

    kind: Kind
    time: Annotated[datetime, msgspec.Meta(tz=True)] = msgspec.field(default_factory=lambda: datetime.now(UTC))
    text: str = ""
    call_id: str = ""
    tool: str = ""
    ok: bool | None = None

    def __post_init__(self) -> None:
        if self.time.tzinfo is None:
            raise ValueError("An event's time needs a time zone.")


def append_event(store: Store, stream: str, event: Event) -> None:
    store.execute("INSERT INTO events (stream, body) VALUES (?, ?)", (stream, msgspec.json.encode(event).decode()))


def read_events(store: Store, stream: str) -> list[Event]:
    rows = store.execute("SELECT body FROM events WHERE stream = ? ORDER BY id", (stream,))
    return [msgspec.json.decode(row["body"], type=Event) for row in rows]


def delete_events(store: Store, stream: str) -> None:
    store.execute("DELETE FROM events WHERE stream = ?", (stream,))
