"""A stand-in for the Hugging Face hub on loopback, with the storage host that it redirects to."""

import hashlib
import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

REPOSITORY = "synthetic/Tiny"
FIRST_COMMIT, SECOND_COMMIT = "1" * 40, "2" * 40


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    headers: dict[str, str]


@dataclass
class StandInHub:
    url: str = ""
    storage_url: str = ""
    commits: dict[str, dict[str, bytes]] = field(default_factory=lambda: {FIRST_COMMIT: {}})
    main: str = FIRST_COMMIT
    requests: list[Request] = field(default_factory=list)
    refusals: list[int] = field(default_factory=list)
    """Statuses that the next requests get; None lets one through."""
    refusal_headers: dict[str, str] = field(default_factory=dict)
    cuts: list[int] = field(default_factory=list)
    """After how many bytes the next downloads break off."""
    corrupts: bool = False
    honours_ranges: bool = True

    @property
    def files(self):
        return self.commits[self.main]

    @property
    def downloads(self):
        """The requests that reached a large file's bytes."""
        return [each for each in self.requests if each.path.startswith("/storage/")]

    def url_of(self, name):
        return f"{self.url}/{REPOSITORY}/resolve/main/{name}"


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_GET(self):
        hub, path = self.server.hub, unquote(self.path.partition("?")[0])
        headers = {name.title(): value for name, value in self.headers.items()}
        hub.requests.append(Request(self.command, path, headers))
        if hub.refusals and (status := hub.refusals.pop(0)):
            self._reply(status, hub.refusal_headers)
        elif path.startswith(f"/api/models/{REPOSITORY}/revision/"):
            commit = path.rpartition("/")[2].replace("main", hub.main)
            files = [{"rfilename": name} for name in hub.commits.get(commit, ())]
            listed = {"id": REPOSITORY, "sha": commit, "siblings": files}
            self._reply(200, body=json.dumps(listed).encode())
        elif path.startswith("/synthetic/Elsewhere/"):
            self._reply(307, {"Location": hub.storage_url + self.path.replace("Elsewhere", "Tiny")})
        elif path.startswith("/storage/"):
            _, _, commit, name = path.split("/", 3)
            self._content(hub, hub.commits[commit][name], {"ETag": f'"{"f" * 64}"'})
        elif path.startswith("/synthetic/Renamed/"):
            self._reply(307, {"Location": self.path.replace("Renamed", "Tiny")})
        elif path.startswith(f"/{REPOSITORY}/resolve/"):
            self._resolve(hub, *path.split("/", 5)[4:])
        else:
            self._reply(401, {"X-Error-Code": "RepoNotFound"})

    do_HEAD = do_GET

    def _resolve(self, hub, revision, name):
        commit = hub.main if revision == "main" else revision
        if commit not in hub.commits:
            self._reply(404, {"X-Error-Code": "RevisionNotFound"})
        elif (content := hub.commits[commit].get(name)) is None:
            self._reply(404, {"X-Error-Code": "EntryNotFound"})
        elif name.endswith((".gguf", ".safetensors")):
            linked = {
                "X-Linked-Etag": f'"{hashlib.sha256(content).hexdigest()}"',
                "Location": f"{hub.storage_url}/storage/{commit}/{name}",
            }
            self._reply(302, {"X-Repo-Commit": commit, **linked})
        else:
            blob = hashlib.sha1(f"blob {len(content)}\0".encode() + content).hexdigest()
            self._content(hub, content, {"X-Repo-Commit": commit, "ETag": f'W/"{blob}"'})

    def _content(self, hub, content, headers):
        wanted = self.headers.get("Range") if hub.honours_ranges else None
        start = int(wanted.removeprefix("bytes=").rstrip("-")) if wanted else 0
        if wanted and start >= len(content):
            self._reply(416)
            return
        if hub.corrupts:
            content = content[:-1] + bytes([content[-1] ^ 1])
        cut = hub.cuts.pop(0) if hub.cuts and self.command == "GET" else None
        self._reply(206 if wanted else 200, headers, content[start:], cut)

    def _reply(self, status, headers=None, body=b"", cut=None):
        self.send_response(status)
        for name, value in {"Content-Length": str(len(body)), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            with suppress(ConnectionError):
                self.wfile.write(body[:cut])


@contextmanager
def _serving(hub):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.hub = hub
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def stand_in_hub():
    hub = StandInHub()
    with _serving(hub) as hub.url, _serving(hub) as hub.storage_url:
        yield hub
