"""Starting a model server on loopback for the length of a run."""

import os
import shutil
import signal
import socket
import subprocess
import sysconfig
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from urllib.parse import urlsplit

from temps_rag.eval.llm import DEFAULT_CONTEXT

_HOST = "127.0.0.1"
_INSTALL = {"vllm": 'pip install ".[vllm]"', "transformers": "pip install 'transformers[serving]' requests"}


def _command(program: str, model: str, port: int, context_tokens: int | None) -> list[str]:
    # Beside this Python first, so that an environment works without being activated.
    path = shutil.which(program, path=sysconfig.get_path("scripts")) or shutil.which(program)
    if path is None:
        raise FileNotFoundError(f"{program} is not installed: {_INSTALL[program]}")
    flags = {
        "vllm": ["--max-model-len", str(context_tokens or DEFAULT_CONTEXT), "--generation-config", "vllm"],
        "transformers": ["--device", "cpu", "--dtype", "float32"],
    }
    return [path, "serve", model, "--host", _HOST, "--port", str(port), *flags[program]]


@contextmanager
def serving(
    program: str,
    model: str,
    url: str,
    log: Path,
    *,
    context_tokens: int | None = None,
    flags: Sequence[str] = (),
    patience: float = 3600,
) -> Iterator[None]:
    """Start `vllm serve` or `transformers serve` at `url`, wait until it is ready, and stop it on leaving.

    `patience` is in seconds; a first start downloads the model.
    """
    address = urlsplit(url)
    if address.hostname not in (_HOST, "localhost") or not address.port:
        raise ValueError(f"a server is only started at an address like http://{_HOST}:8000/v1, not {url}")
    command = [*_command(program, model, address.port, context_tokens), *flags]
    try:
        socket.create_server((_HOST, address.port)).close()
    except OSError as error:
        hint = "choose another in --llm-url, or leave out --serve to use the server that is there"
        raise OSError(f"port {address.port} is in use; {hint}") from error
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("ab") as output:
        # In a group of its own, so that its workers stop with it.
        server = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
        )
    try:
        deadline = time.monotonic() + patience
        while not _healthy(address.port):
            if server.poll() is not None:
                last = log.read_text(errors="replace").strip().rpartition("\n")[2][-300:]
                raise OSError(f"{program} stopped before it was ready; {log} ends with: {last}")
            if time.monotonic() > deadline:
                raise TimeoutError(f"{program} was not ready after {patience:g} seconds; see {log}")
            time.sleep(0.5)
        yield
    finally:
        for stop in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(server.pid, stop)
                server.wait(30)


def _healthy(port: int) -> bool:
    try:
        with closing(HTTPConnection(_HOST, port, timeout=5)) as connection:
            connection.request("GET", "/health")
            return connection.getresponse().status == 200
    except (OSError, HTTPException):
        return False
