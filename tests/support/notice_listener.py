"""A real HTTP server on loopback, for Apprise's json:// to post to."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PASSWORD = "hunter2-of-the-listener"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        notice = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        name = notice.get("topic", self.path[1:])
        is_down = name in self.server.down
        if not is_down:
            self.server.heard.setdefault(name, []).append(notice)
        if name == "stuck":
            self.server.released.wait()
        self.send_response(503 if is_down else {"refusing": 403, "moved": 307}.get(name, 200))
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass


class Listener(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.heard = {}
        """By path, or by ntfy's topic. Those named stuck, refusing and moved behave so."""
        self.down = set()
        self.released = threading.Event()

    def url(self, path):
        return f"json://me:{PASSWORD}@127.0.0.1:{self.server_port}/{path}"

    def titles(self, path):
        return [notice["title"].removeprefix("Paddock: ") for notice in self.heard.get(path, ())]


@contextmanager
def listening():
    with Listener() as listener:
        threading.Thread(target=listener.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield listener
        finally:
            listener.released.set()
            listener.shutdown()
