"""A web server on loopback that keeps what it is sent."""

import json
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from typing import Any, Self


class Receiver:
    def __init__(self) -> None:
        self.accepted: list[tuple[str, Message, Any]] = []  # (path, headers, body)
        self.refused = 0
        self.status = 200
        self.awake = Event()  # clear it to make requests hang
        self.awake.set()
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                receiver.awake.wait()
                status = receiver.status
                if status == 200:
                    receiver.accepted.append((self.path, self.headers, body))
                else:
                    receiver.refused += 1
                self.send_response(status)
                self.send_header("Content-Length", "2")
                self.end_headers()
                self.wfile.write(b"ok")

            def log_message(self, *arguments: Any) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.address = f"127.0.0.1:{self._server.server_port}"
        self.url = f"http://{self.address}"

    @property
    def bodies(self) -> list[Any]:
        return [body for _, _, body in self.accepted]

    def __enter__(self) -> Self:
        Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self.awake.set()
        self._server.shutdown()
        self._server.server_close()
