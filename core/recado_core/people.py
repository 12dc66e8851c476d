"""The roles that people have."""

from enum import StrEnum


class Role(StrEnum):
    OWNER = "owner"
    MEMBER = "member"
    GUEST = "guest"  # known only from an allowed group
