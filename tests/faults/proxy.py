"""A TCP proxy on loopback that can lose the reply to a commit."""

import socket
from contextlib import suppress
from threading import Event, Thread

from service.local.server import LOOPBACK

ACCEPTED = b":1\r\n"


class Proxy:
    def __init__(self, target_port):
        self._target = LOOPBACK, target_port
        self._listener = socket.create_server((LOOPBACK, 0))
        self.port = self._listener.getsockname()[1]
        self.dropping = False  # until one reply has been dropped
        Thread(target=self._accept, daemon=True).start()

    def close(self):
        _hang_up(self._listener)

    def _accept(self):
        with suppress(OSError):
            while True:
                Thread(target=self._serve, args=[self._listener.accept()[0]], daemon=True).start()

    def _serve(self, client):
        with client, suppress(OSError), socket.create_connection(self._target) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            counting = Event()
            Thread(target=_pass_requests, args=[client, server, counting], daemon=True).start()
            try:
                while reply := server.recv(1 << 16):
                    if self.dropping and counting.is_set() and reply == ACCEPTED:
                        self.dropping = False
                        return
                    counting.clear()
                    client.sendall(reply)
            finally:
                _hang_up(client)


def _pass_requests(client, server, counting):
    with suppress(OSError):
        while request := client.recv(1 << 16):
            if b'["HINCRBY"' in request:  # only a commit that holds records adds to the totals
                counting.set()
            server.sendall(request)
    _hang_up(server)


def _hang_up(end):
    """Closing alone would not wake a thread that waits on the socket."""
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
    end.close()
