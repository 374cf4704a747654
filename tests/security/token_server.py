"""An OAuth server that grants unsigned tokens to one client."""

import json
import time
from base64 import b64decode, urlsafe_b64encode
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qs, unquote_plus

CLIENT_SECRET = "oauth s3cret:+&"


def token_for(user, seconds=600):
    claims = {"sub": user, "iat": time.time() - 700, "exp": time.time() + seconds}
    parts = [urlsafe_b64encode(json.dumps(part).encode()).rstrip(b"=") for part in ({"alg": "none"}, claims)]
    return b".".join([*parts, b""]).decode()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        user, secret = map(unquote_plus, b64decode(self.headers["Authorization"][6:]).decode().split(":"))
        self.server.forms.append(form)
        status = self.server.status or (200 if secret == CLIENT_SECRET else 401)
        grant = {"access_token": token_for(user, self.server.life), "expires_in": self.server.life}
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(grant if status == 200 else {"error": f"not {secret}"}).encode())

    def log_message(self, *_):
        pass


@contextmanager
def token_server(life=600):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.forms, server.status, server.life = [], None, life
        server.url = f"http://127.0.0.1:{server.server_port}/token"
        Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield server
        finally:
            server.shutdown()


def oauth_settings(server, user, secret=CLIENT_SECRET):
    return {
        "sasl_mechanism": "OAUTHBEARER",
        "oauth_token_url": server.url,
        "oauth_client_id": user,
        "oauth_client_secret": secret,
        "oauth_scope": "kafka",
    }
