"""How recall fails. No memory is lost by it: the record is in Redis."""


class RecallDown(Exception):
    """The search by meaning cannot be used now, or recall is too slow. The message says why."""


class ChromaFailed(RecallDown):
    """Chroma raised an error, or took its process down."""
