"""Which addresses may be reached on a model's say-so."""

import asyncio
import socket
from collections.abc import Collection
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from recado_core.settings.web import endpoint

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Some versions of Python call these global. The last is Azure's service for its own machines.
_SPECIAL = [ip_network(n) for n in ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32")]


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        inner = IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
        if inner is None:
            return ip in _GLOBAL_UNICAST and ip.is_global and ip.teredo is None
        ip = inner
    return ip.is_global and not ip.is_multicast and not any(ip in net for net in _SPECIAL)


def permitted(host: str, port: int, resolved: list[str], allow: Collection[str]) -> list[str]:
    """Give those of a host's addresses that may be connected to. `allow` is RECADO_FETCH_ALLOW."""
    if endpoint(host, port) in allow:
        return resolved
    return [found for found in resolved if is_public(found) or endpoint(found, port) in allow]


async def resolve(host: str, port: int) -> list[str]:
    """Look up a host's addresses.

    Raises `OSError` or `UnicodeError`. It reads numbers such as 0x7f.1 as a client would.
    """
    found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))
