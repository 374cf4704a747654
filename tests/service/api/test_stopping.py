"""A stop while a request is under way."""

import socket
from urllib.parse import urlsplit

from service.api import server
from tests.support.serving import serving
from tests.support.stack import settings_for


def test_a_request_that_outlasts_the_grace_is_cancelled_with_no_traceback(redis_url, monkeypatch, caplog):
    monkeypatch.setattr(server, "GRACE_SECONDS", 0.1)
    with socket.socket() as client, serving(settings_for(redis_url), port=0) as url:
        address = urlsplit(url)
        client.connect((address.hostname, address.port))
        client.sendall(
            b"POST /api/v1/score HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
            b"Content-Length: 100\r\nExpect: 100-continue\r\n\r\n"
        )
        assert b"100 Continue" in client.recv(1000)
    assert "Cancel 1 running task" in caplog.text
    assert not any(record.exc_info for record in caplog.records)
