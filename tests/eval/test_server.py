"""Starting and stopping a server. A script takes vLLM's name here; test_rag.py starts a real one."""

import json
import os
import sys
from urllib.parse import urlsplit

import pytest

from temps_rag.eval.server import serving

PROGRAM = """
import http.server, json, os, sys
print(json.dumps([os.getpid(), sys.argv[1:]]), flush=True)
if "--crash" in sys.argv:
    sys.exit("out of memory")

class Health(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(503 if "--hang" in sys.argv else 200)
        self.end_headers()

http.server.HTTPServer(("127.0.0.1", int(sys.argv[sys.argv.index("--port") + 1])), Health).serve_forever()
"""


@pytest.fixture
def log(tmp_path, monkeypatch):
    (program := tmp_path / "vllm").write_text(f"#!{sys.executable}{PROGRAM}")
    program.chmod(0o755)
    monkeypatch.setattr("sysconfig.get_path", lambda name: str(tmp_path))
    return tmp_path / "run" / "server.log"


def stopped_command(log):
    pid, words = json.loads(log.read_text().splitlines()[0])
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)
    return " ".join(words)


def test_flags_and_stopping_after_an_interruption(log, free_url):
    flags = ["--data-parallel-size", "4"]
    with pytest.raises(KeyboardInterrupt), serving("vllm", "Qwen/Q", free_url, log, flags=flags):
        raise KeyboardInterrupt
    assert stopped_command(log) == (
        f"serve Qwen/Q --host 127.0.0.1 --port {urlsplit(free_url).port} "
        "--max-model-len 8192 --generation-config vllm --data-parallel-size 4"
    )


@pytest.mark.parametrize(
    ("flag", "patience", "message"), [("--crash", 60, "ends with: out of memory"), ("--hang", 2, "not ready")]
)
def test_a_server_that_never_gets_ready(log, free_url, flag, patience, message):
    with (
        pytest.raises(OSError, match=message),
        serving("vllm", "m", free_url, log, flags=[flag], patience=patience),
    ):
        pass
    assert stopped_command(log).endswith(flag)


def test_only_on_a_free_loopback_port(log, stand_in):
    with pytest.raises(OSError, match="in use"), serving("vllm", "m", stand_in.url, log):
        pass
    with pytest.raises(ValueError, match="only started at"), serving("vllm", "m", "http:///v1", log):
        pass
    assert not log.exists()
