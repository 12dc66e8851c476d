"""The address rules as pure functions. Nothing here opens a connection."""

import pytest
from pydantic import ValidationError

from recado_core.settings import Settings
from recado_tools.web.addresses import is_public, permitted

PRIVATE = """127.0.0.1 127.8.9.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1
    192.0.0.192 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 168.63.129.16 :: ::1 fe80::1%eth0
    fd00:ec2::254 fec0::1 ff0e::1 ::ffff:127.0.0.1 ::127.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1
    2002:7f00:1:: 2001::1 2001:db8::1"""


def test_only_public_addresses_are_public():
    assert [address for address in PRIVATE.split() if is_public(address)] == []
    for address in ("93.184.216.34", "2606:4700::1", "::ffff:8.8.8.8", "64:ff9b::8.8.8.8"):
        assert is_public(address)


def test_a_name_with_both_kinds_of_address_keeps_only_the_public():
    assert permitted("a.test", 80, ["10.0.0.1", "93.184.216.34"], []) == ["93.184.216.34"]


def test_an_exception_is_for_one_host_and_port():
    allow = Settings(fetch_allow="NAS.local:8080, [0::1]:81, http://10.0.0.2/").fetch_allow
    assert permitted("nas.local.", 8080, ["10.0.0.1"], allow) == ["10.0.0.1"]
    assert permitted("nas.local", 8081, ["10.0.0.1"], allow) == []
    assert permitted("localhost", 81, ["127.0.0.1", "::1"], allow) == ["::1"]
    assert permitted("10.0.0.2", 80, ["10.0.0.2"], allow) == ["10.0.0.2"]


@pytest.mark.parametrize("entry", ["nas.local", "*:80", "a:b", "10.0.0.0/8", "a:80/only/this"])
def test_a_wrong_exception_is_explained(entry):
    with pytest.raises(ValidationError, match="a host and a port"):
        Settings(fetch_allow=entry)
