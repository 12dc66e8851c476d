"""Vectors as text, for the socket."""

import base64
from typing import Any


def pack(vectors: Any) -> str:
    return base64.b64encode(vectors.astype("float32").tobytes()).decode()


def unpack(packed: str, count: int) -> Any:
    """Give a matrix of `count` rows."""
    import numpy as np

    return np.frombuffer(base64.b64decode(packed), np.float32).reshape(count, -1)
