"""What only a fresh process shows: its imports, its cache when offline, and its forks."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from http.client import HTTPConnection

import pytest
from huggingface_hub.constants import HF_HUB_CACHE

from temps_rag import TemporalRanker
from temps_rag.model.hub import BACKBONE, ENCODER_FILES, READER, fetch

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs fork")

PATIENCE = 180
WITHOUT_NETWORK = ["unshare", "--map-root-user", "--net"]
PRELUDE = """
import os, sys
from temps_rag import TemporalRanker

def best(ranker, year):
    passages = [f"Ada led the mill in {year - 15}.", f"Bo led the mill in {year}."]
    first = ranker.rank(f"Who led the mill in {year}?", passages)[0]
    return first.index

def best_in_child(ranker, year):
    if not (child := os.fork()):
        sys.exit(10 + best(ranker, year))
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) - 10
"""


@contextmanager
def python(*arguments, env=(), home=None, **options):
    """A process with no thread settings. It ends with all its children, hung or not.

    With `home`, it runs as on a user's machine, where no variable such as `CI` turns ONNX Runtime's telemetry
    off. It is then in an empty network namespace, so that a failing test cannot send anything.
    """
    plain = {
        name: value for name, value in os.environ.items() if not name.endswith(("THREADS", "PARALLELISM"))
    }
    command = [sys.executable, *map(str, arguments)]
    if home:
        plain = {name: plain[name] for name in ("PATH", "PYTHONPATH", "LD_LIBRARY_PATH") if name in plain}
        plain |= {"HOME": str(home), "HF_HUB_CACHE": HF_HUB_CACHE, "HF_HUB_OFFLINE": "1"}
        command = [*WITHOUT_NETWORK, *command]
    with subprocess.Popen(command, env=plain | dict(env), start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)


def run(program, home=None, **env):
    with python(
        "-c", PRELUDE + program, env=env, home=home, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        printed, logged = process.communicate(timeout=PATIENCE)
    assert process.returncode == 0, logged
    return printed.split(), logged


@pytest.fixture
def home(tmp_path):
    """An empty home folder for `python`. The models are cached first."""
    if not shutil.which("unshare") or subprocess.run([*WITHOUT_NETWORK, "true"]).returncode:
        pytest.skip("cannot make an empty network namespace")
    TemporalRanker().load()
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


@pytest.mark.parametrize("setting", [{}, {"ORT_DISABLE_TELEMETRY": ""}])
def test_no_telemetry_starts_and_a_forked_child_exits_normally(setting, home):
    printed, _ = run(
        """
ranker = TemporalRanker().load()
print(best(ranker, 1996), flush=True)
print(best_in_child(ranker, 1997))
""",
        home,
        **setting,
    )
    assert (printed, list(home.rglob("*"))) == (["1", "1"], [])  # Telemetry writes a device id there.


def test_the_default_forks_after_loading_and_after_ranking_and_imports_no_torch():
    printed, logged = run("""
ranker = TemporalRanker().load()
print(best_in_child(ranker, 1996), best(ranker, 1997), best_in_child(ranker, 1998))
print(*sorted({"onnxruntime", "torch", "transformers"} & set(sys.modules)))
""")
    assert printed == ["1", "1", "1", "onnxruntime"]
    assert "parallelism" not in logged


def test_a_fork_waits_for_a_thread_that_is_loading():
    printed, _ = run("""
import threading, time
threading.Thread(target=TemporalRanker().load).start()
while "onnxruntime" not in sys.modules:
    time.sleep(0.001)
print(best_in_child(TemporalRanker(), 1996))
""")
    assert printed == ["1"]


def test_a_model_on_torch_forks_too():
    printed, _ = run("""
import torch
from temps_rag.model import TempsModel
torch.set_num_threads(2)
ranker = TemporalRanker(scorer="temps", model=TempsModel.from_pretrained(device="cpu"))
print(best(ranker, 1996), best_in_child(ranker, 1997), torch.get_num_threads())
""")
    assert printed == ["1", "1", "2"]


def test_gunicorn_with_preload_recycles_its_workers(home, tmp_path):
    (tmp_path / "service.py").write_text(
        PRELUDE
        + """
ranker = TemporalRanker().load()
best(ranker, 1900)

def app(request, respond):
    respond("200 OK", [])
    return [str(best(ranker, int(request["PATH_INFO"][1:]))).encode()]
"""
    )
    log = tmp_path / "log"
    options = ["--preload", "--max-requests=1", "--no-control-socket", f"--error-logfile={log}"]
    with socket.create_server(("127.0.0.1", 0)) as listener:
        options += [f"--bind=fd://{listener.fileno()}", f"--pythonpath={tmp_path}"]
        with python("-m", "gunicorn", *options, "service:app", home=home, pass_fds=[listener.fileno()]):
            for year in range(1990, 1993):
                connection = HTTPConnection(*listener.getsockname(), timeout=PATIENCE)
                connection.request("GET", f"/{year}")
                assert connection.getresponse().read() == b"1"
                connection.close()
    # A worker that hangs or aborts as it exits is replaced too, but with an error in the log.
    assert log.read_text().count("Booting worker") >= 3
    assert not re.findall(r".*\[(?:ERROR|CRITICAL|WARNING)\].*", log.read_text())


@pytest.mark.parametrize("snapshot", ["1110a243fdf4706b3f48f1d95db1a4f5529b4d41", "0" * 40])
def test_a_cache_with_only_the_backbone_works_offline_and_gains_no_file(snapshot, tmp_path):
    cached = tmp_path / f"models--{BACKBONE.replace('/', '--')}"
    (folder := cached / "snapshots" / snapshot).mkdir(parents=True)
    for file in ENCODER_FILES:
        shutil.copyfile(fetch(BACKBONE, ENCODER_FILES) / file, folder / file)
    (cached / "refs").mkdir()
    (cached / "refs/main").write_text(snapshot)
    before = sorted(tmp_path.rglob("*"))
    printed, logged = run(
        "print(best(TemporalRanker(), 1996), best(TemporalRanker().load(), 1997))",
        HF_HUB_CACHE=str(tmp_path),
        HF_HUB_OFFLINE="1",
    )
    assert (printed, sorted(tmp_path.rglob("*"))) == (["1", "1"], before)
    assert logged.count(f"cannot load the reader {READER!r}") == 1
