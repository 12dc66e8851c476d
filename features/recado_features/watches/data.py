"""What a watch remembers from one check to the next. It is its schedule's state."""

from recado_core.storage.records import Record, Text, Value


class Snapshot(Value):
    """A page's readable lines, or a line for each entry of a feed."""

    lines: tuple[Text, ...]
    entries: tuple[str, ...] | None = None  # for a feed: what tells each line's entry apart
    rendered: bool = False  # it shows its text only once its scripts have run
    # These spare the download, or the parsing, of what is the same byte for byte.
    etag: str = ""
    checksum: str = ""


class LastSeen(Record):
    seen: Snapshot | None = None  # as the model last judged it
    judging: Snapshot | None = None  # it becomes `seen` only when that call has worked
    known: tuple[str, ...] = ()  # a feed's entries so far, however old, with or without dates
    began_unread: bool = False  # its site was down, so all that it first shows is news
    told: Text = ""  # the last message
    calls: tuple[float, ...] = ()  # in the last day
    fetch_failures: int = 0  # in a row
    model_failures: int = 0
    said_it_is_restless: bool = False
