"""Stand-ins for Jetstream and X on loopback. Each connection plays the next script; later ones are quiet.

A script is an HTTP status with which to refuse, or a list of frames. The connection drops at the list's end,
unless that is STALL.
"""

import json
import time
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from urllib.parse import parse_qs, urlsplit

from websockets import ConnectionClosed
from websockets.sync.server import serve

STALL = object()
START = int(time.time()) - 600
SECOND_VERSION = "/xrpc/network.bsky.jetstream.subscribeEvents"


def micros(second):
    return (START + second) * 1_000_000


def skeet(second, text="what a lovely day", operation="create", version=1):
    commit = {"operation": operation, "collection": "app.bsky.feed.post", "rkey": f"k{second}"}
    commit |= {"record": {"text": text, "langs": ["en"]}} if operation == "create" else {}
    if version == 1:
        return json.dumps({"did": "did:plc:a", "time_us": micros(second), "kind": "commit", "commit": commit})
    at = datetime.fromtimestamp(START + second, UTC).isoformat()
    return json.dumps(
        {"$type": "message", "payload": {"did": "did:plc:a", "seq": second, "time": at, **commit}}
    )


def tweet(number):
    data = {"id": str(number), "text": "what a lovely day", "edit_history_tweet_ids": [str(number)]}
    return json.dumps({"data": data}) + "\r\n"


class Stage:
    def __init__(self, scripts):
        self.scripts = list(scripts)
        self.requests = []
        self.url = None
        self.closing = Event()

    def next_script(self, path, headers):
        address = urlsplit(path)
        query = {key: values[0] for key, values in parse_qs(address.query).items()}
        self.requests.append({"path": address.path, "query": query, "headers": headers})
        return self.scripts.pop(0) if self.scripts else [STALL]

    def play(self, script, send):
        for step in script:
            if step is STALL:
                self.closing.wait()
            elif isinstance(step, Event):
                step.wait(60)
            else:
                send(step)


@contextmanager
def jetstream_server(*scripts, path="/subscribe"):
    stage = Stage(scripts)

    def admit(connection, request):
        connection.script = stage.next_script(request.path, request.headers)
        return connection.respond(connection.script, "no") if isinstance(connection.script, int) else None

    def stream(connection):
        with suppress(ConnectionClosed):
            stage.play(connection.script, connection.send)

    subprotocols = ["xrpc.v1.json"] if path == SECOND_VERSION else None
    with serve(stream, "127.0.0.1", 0, process_request=admit, subprotocols=subprotocols) as server:
        stage.url = f"ws://127.0.0.1:{server.socket.getsockname()[1]}{path}"
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield stage
        finally:
            stage.closing.set()


@contextmanager
def x_server(*scripts):
    stage = Stage(scripts)

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            script = stage.next_script(self.path, self.headers)
            self.close_connection = True
            refuses = isinstance(script, int)
            self.send_response(script if refuses else 200)
            self.send_header("Transfer-Encoding", "chunked")
            self.end_headers()
            with suppress(OSError):
                stage.play(
                    [f"no to {self.headers['Authorization']}", ""] if refuses else script, self.send_chunk
                )

        def send_chunk(self, text):
            self.wfile.write(b"%x\r\n%s\r\n" % (len(text.encode()), text.encode()))

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        stage.url = f"http://127.0.0.1:{server.server_port}/2/tweets/search/stream"
        Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield stage
        finally:
            stage.closing.set()
            server.shutdown()
