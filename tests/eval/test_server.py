"""Starting and stopping a server. A script takes vLLM's name here; test_rag.py starts a real one."""

import json
import os
import sys
from itertools import pairwise
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest

from temps_rag.eval.server import server_command, serving

PROGRAM = """
import http.server, json, os, sys
print(json.dumps([os.getpid(), sys.argv[1:]]), flush=True)
if "--crash" in sys.argv:
    sys.exit(os.environ["OUTPUT"])

class Health(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(503 if "--hang" in sys.argv else 200)
        self.end_headers()

    def do_POST(self):
        print("(EngineCore pid=7) ERROR [core.py:1] torch.OutOfMemoryError: CUDA out of memory", flush=True)
        os._exit(1)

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
    with pytest.raises(KeyboardInterrupt), serving("vllm", "Q", free_url, log, flags=flags):
        raise KeyboardInterrupt
    assert stopped_command(log) == (
        f"serve Q --host 127.0.0.1 --port {urlsplit(free_url).port} "
        "--generation-config vllm --gpu-memory-utilization 0.8 --data-parallel-size 4"
    )


@pytest.mark.parametrize(
    ("config", "options", "lengths"),
    [
        ({"max_position_embeddings": 2048}, {}, []),
        ({"n_positions": 1024}, {}, []),
        ({"max_position_embeddings": 32768}, {}, ["8192"]),
        ({"text_config": {"max_position_embeddings": 131072}}, {}, ["8192"]),
        ({"max_position_embeddings": 2048}, {"context_tokens": 1000}, ["1000"]),
        ({"max_position_embeddings": 32768}, {"flags": ["--max-model-len", "16384"]}, ["16384"]),
    ],
)
def test_the_context_is_capped_only_for_a_model_that_has_more(
    config, options, lengths, log, free_url, tmp_path
):
    (tmp_path / "config.json").write_text(json.dumps(config))
    words = server_command("vllm", str(tmp_path), free_url, **options)
    assert [value for flag, value in pairwise(words) if flag == "--max-model-len"] == lengths


def test_the_users_share_of_the_gpu_wins_and_windows_can_stop_it(log, free_url, monkeypatch):
    monkeypatch.delattr(os, "killpg")
    with serving("vllm", "m", free_url, log, flags=["--gpu_memory_utilization=0.5"]):
        pass
    assert stopped_command(log).endswith("vllm --gpu_memory_utilization=0.5")


def test_a_server_that_never_gets_ready(log, free_url):
    with (
        pytest.raises(OSError, match="not ready"),
        serving("vllm", "m", free_url, log, flags=["--hang"], patience=0.3),
    ):
        pass


NESTED = """\
WARNING [import_utils.py:3] ImportError: an optional kernel is missing
(EngineCore pid=7) ERROR [core.py:1]     raise ValueError(
(EngineCore pid=7) ERROR [core.py:1] ValueError: Free memory on device is less than desired
(APIServer pid=6) RuntimeError: Engine core initialization failed. See root cause above.
[rank0]: a warning on the way out"""
INVALID = """\
(APIServer pid=6) pydantic_core._pydantic_core.ValidationError: 1 validation error for ModelConfig
(APIServer pid=6)   Value error, User-specified max_model_len (8192) is greater than the derived max_model_len
(APIServer pid=6)     For further information visit https://errors.pydantic.dev/2.13/v/value_error"""


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        (NESTED, "ValueError: Free memory on device is less than desired .see"),
        (INVALID, "pydantic.* ModelConfig Value error, User-specified .* derived max_model_len .see"),
        ("a\nbad flag", "bad flag"),
    ],
)
def test_a_failed_start_quotes_its_own_first_error(log, free_url, output, cause, monkeypatch):
    log.parent.mkdir()
    log.write_text("OSError: from an earlier run\n")
    monkeypatch.setenv("OUTPUT", output)
    with (
        pytest.raises(OSError, match=f"before it was ready: {cause}"),
        serving("vllm", "m", free_url, log, flags=["--crash"]),
    ):
        pass


def test_a_death_during_the_run_is_quoted(log, free_url):
    with (
        pytest.raises(OSError, match=r"during the run: torch\.OutOfMemoryError: CUDA out of memory"),
        serving("vllm", "m", free_url, log),
    ):
        build_opener(ProxyHandler({})).open(free_url, b"")


def test_only_on_a_free_loopback_port(log, stand_in):
    with pytest.raises(OSError, match="in use"), serving("vllm", "m", stand_in.url, log):
        pass
    with pytest.raises(ValueError, match="only started at"), serving("vllm", "m", "http:///v1", log):
        pass
    assert not log.exists()
