import json
import runpy
import socket
import struct
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "eval" / "run_rag.py"
sys.path.append(str(SCRIPT.parent))  # The scripts import one another, as they can when they are run.

TERMS = [
    ("Harold Wilson", 1964, 1970),
    ("Edward Heath", 1970, 1974),
    ("James Callaghan", 1976, 1979),
    ("Margaret Thatcher", 1979, 1990),
    ("John Major", 1990, 1997),
    ("Tony Blair", 1997, 2007),
    ("Gordon Brown", 2007, 2010),
    ("David Cameron", 2010, 2016),
]


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    """Downloads and embeddings stay out of the user's cache, and the user's keys out of the tests."""
    monkeypatch.setattr("temps_rag.embedding.user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.delenv("VLLM_API_KEY", raising=False)


@pytest.fixture
def timeqa_file(tmp_path):
    """Eight questions in TimeQA's format. Each names a year inside a term, so words cannot find the gold."""
    article = {
        "link": "/wiki/Prime_Minister",
        "paras": [
            "Downing Street",
            *(f"{name} was prime minister from {a} to {b} ." for name, a, b in TERMS),
        ],
        "questions": [
            [f"Who was prime minister in {first + 1}?", [{"para": index, "answer": name}]]
            for index, (name, first, _) in enumerate(TERMS, start=1)
        ],
    }
    article["questions"].append(["Who was prime minister in 1066?", [{"para": 0, "answer": ""}]])
    path = tmp_path / "ministers.json"
    path.write_text(json.dumps([article]))
    return path


@pytest.fixture
def beir_folder(tmp_path):
    """Three reports that differ only in their dates."""
    folder = tmp_path / "reports"
    (folder / "qrels").mkdir(parents=True)
    corpus = [
        {"_id": "jan", "title": "Sales", "text": "Sales report.", "date": "2024-01-15"},
        {"_id": "feb", "title": "Sales", "text": "Sales report.", "metadata": {"published": "2024-02-15"}},
        {"_id": "mar 1", "title": "Sales", "text": "Sales report.", "date": "15 March 2024"},
        {"_id": 4, "text": "The canteen menu."},
    ]
    queries = [
        {"_id": "q1", "text": "Sales report from January 2024", "kind": "month", "split": "tune"},
        {"_id": "q2", "text": "Sales report from last month", "kind": "relative", "now": "2024-03-20"},
        {"_id": "q3", "text": "Sales report from March 2024", "metadata": {"kind": "month"}},
        {"_id": "q4", "text": "Never judged"},
    ]
    for name, rows in (("corpus", corpus), ("queries", queries)):
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    qrels = "query-id\tcorpus-id\tscore\nq1\tjan\t1\nq2\tfeb\t2\nq2\t4\t0\nq3\tmar 1\t1\n"
    (folder / "qrels" / "test.tsv").write_text(qrels)
    return folder


class Handler(BaseHTTPRequestHandler):
    """Passes each request to its server's `reply`, which gives a status and a body, or None for a reset."""

    def do_GET(self):
        size = int(self.headers.get("Content-Length", 0))
        reply = self.server.reply(self.path, self.headers, json.loads(self.rfile.read(size) or "null"))
        if reply is None:
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            return self.connection.close()
        status, body = reply
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if isinstance(body, bytes) else "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        return self.wfile.write(content)

    do_POST = do_GET

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64  # On a busy machine, the default of 5 resets some of a run's 16 connections.


@contextmanager
def _local_server(reply):
    with Server(("127.0.0.1", 0), Handler) as server:
        server.reply = reply
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@pytest.fixture
def local_server():
    return _local_server


class StandIn:
    """A chat server for faults. `fault(body)` gives a reply in place of the usual one, or False."""

    def __init__(self):
        self.card = {"id": "stand-in", "object": "model", "owned_by": "tests"}
        self.key = None
        self.down = False
        self.asked = []
        self.fault = lambda body: False

    def __call__(self, path, headers, body):
        if self.down:
            return None
        if self.key and headers["Authorization"] != f"Bearer {self.key}":
            return 401, {"error": "Unauthorized"}
        if path == "/v1/models":
            return 200, {"object": "list", "data": [self.card]}
        if path != "/v1/chat/completions":
            return 404, {"detail": "Not Found"}
        self.asked.append(body)
        if (reply := self.fault(body)) is not False:
            return reply
        return 200, {"choices": [{"message": {"content": "John Major"}, "finish_reason": "stop"}]}

    @property
    def prompts(self):
        return [body["messages"][-1]["content"] for body in self.asked]


@pytest.fixture
def stand_in():
    server = StandIn()
    with _local_server(server) as address:
        server.url = f"{address}/v1"
        yield server


@pytest.fixture
def dead_url():
    """A port that we hold, on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}/v1"


@pytest.fixture
def free_url():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"http://127.0.0.1:{probe.getsockname()[1]}/v1"


@pytest.fixture(scope="session")
def rag_script():
    return SCRIPT


@pytest.fixture(scope="session")
def run_rag():
    main = runpy.run_path(str(SCRIPT))["main"]
    return lambda *words: main([str(word) for word in words])


@pytest.fixture
def read_tables():
    def read(folder):
        report = json.loads((folder / "report.json").read_text())
        return {table["title"]: table["rows"] for table in report["tables"]} | {"queries": report["queries"]}

    return read
