"""Handing freed memory back to the system. glibc keeps it unless told; elsewhere these do nothing."""

import ctypes

_M_ARENA_MAX = -8
_libc = ctypes.CDLL(None)
_IS_GLIBC = hasattr(_libc, "gnu_get_libc_version")


def share_between_threads() -> None:
    """Make threads share one heap.

    Otherwise each gets its own, though only one at a time runs Python.
    """
    if _IS_GLIBC:
        _libc.mallopt(_M_ARENA_MAX, 1)


def trim() -> None:
    if _IS_GLIBC:
        _libc.malloc_trim(0)
