"""A guard for tests of code whose defaults name real hosts."""

import socket

import pytest


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """No name but loopback's can be looked up, and no proxy is asked instead."""
    look_up, strays = socket.getaddrinfo, []

    def guarded(host, *args, **options):
        if host != "127.0.0.1":
            strays.append(host)
            raise OSError("tests stay on loopback")
        return look_up(host, *args, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
    monkeypatch.setenv("no_proxy", "*")
    yield
    assert strays == []
