"""Starting a model server on loopback for the length of a run."""

import gc
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import sysconfig
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from itertools import takewhile
from pathlib import Path
from urllib.parse import urlsplit

from temps_rag.eval.llm import DEFAULT_CONTEXT
from temps_rag.model.hub import CONFIG, fetch

_HOST = "127.0.0.1"
_INSTALL = {"vllm": 'pip install ".[vllm]"', "transformers": "pip install 'transformers[serving]' requests"}
# vLLM's own default leaves next to nothing, and refuses to start unless all of its share is free.
_GPU_SHARE_FLAG, _GPU_SHARE = "--gpu-memory-utilization", "0.8"
_LENGTH_FLAG = "--max-model-len"
_SECONDS_TO_STOP = 10
_EXCEPTION = re.compile(r"(?<![\w\"'])[\w.]*(?:Error|Exception): .*")
# Tracebacks that are only logged, and the errors in which each outer process reports an inner one's.
_NOT_THE_CAUSE = re.compile(r"\b(?:DEBUG|INFO|WARNING)\b|root cause", re.ASCII)
_AFTER_THE_MESSAGE = re.compile(r"^\s*$|Traceback \(|For further information")


def server_command(
    program: str, model: str, url: str, *, context_tokens: int | None = None, flags: Sequence[str] = ()
) -> list[str]:
    """What starts the server. It raises if that cannot work, so call it ahead of any long work."""
    address = urlsplit(url)
    if address.hostname not in (_HOST, "localhost") or not address.port:
        raise ValueError(f"a server is only started at an address like http://{_HOST}:8000/v1, not {url}")
    # Beside this Python first, so that an environment works without being activated.
    path = shutil.which(program, path=sysconfig.get_path("scripts")) or shutil.which(program)
    if path is None:
        raise FileNotFoundError(f"{program} is not installed: {_INSTALL[program]}")
    try:
        socket.create_server((_HOST, address.port)).close()
    except OSError as error:
        hint = "choose another in --llm-url, or leave out --serve to use the server that is there"
        raise OSError(f"port {address.port} is in use; {hint}") from error
    own = ["--device", "cpu", "--dtype", "float32"]
    if program == "vllm":
        own = ["--generation-config", "vllm"]
        given = {flag.replace("_", "-").partition("=")[0] for flag in flags}
        if _LENGTH_FLAG not in given and (length := context_tokens or _capped_context(model)):
            own += [_LENGTH_FLAG, str(length)]
        if _GPU_SHARE_FLAG not in given:
            own += [_GPU_SHARE_FLAG, _GPU_SHARE]
    return [path, "serve", model, "--host", _HOST, "--port", str(address.port), *own, *flags]


def _capped_context(model: str) -> int | None:
    """Our cap, for a model known to take more: its whole context might not fit in the GPU.

    None leaves the length to vLLM, which refuses to start with one above the model's own.
    """
    try:
        config = json.loads((fetch(model, [CONFIG]) / CONFIG).read_bytes())
        longest = config.get("text_config", config)["max_position_embeddings"]
    except (OSError, ValueError, KeyError):
        return None
    return DEFAULT_CONTEXT if longest > DEFAULT_CONTEXT else None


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
    command = server_command(program, model, url, context_tokens=context_tokens, flags=flags)
    _free_the_gpu()
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("ab") as output:
        since = output.tell()
        # In a group of its own, so that its workers stop with it.
        server = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
        )
    try:
        deadline = time.monotonic() + patience
        while not _healthy(urlsplit(url).port):
            if server.poll() is not None:
                raise OSError(f"{program} stopped before it was ready{_cause(server, log, since)}")
            if time.monotonic() > deadline:
                raise TimeoutError(f"{program} was not ready after {patience:g} seconds; see {log}")
            time.sleep(0.2)
        since = log.stat().st_size
        try:
            yield
        except ConnectionError as error:
            with suppress(subprocess.TimeoutExpired):
                server.wait(_SECONDS_TO_STOP)
                raise OSError(f"{program} stopped during the run{_cause(server, log, since)}") from error
            raise
    finally:
        _stop(server)


def _free_the_gpu() -> None:
    """Hand back the memory of the models that chose the passages."""
    gc.collect()
    if torch := sys.modules.get("torch"):
        torch.cuda.empty_cache()


def _cause(server: subprocess.Popen[bytes], log: Path, since: int) -> str:
    """Why it stopped: the first exception after offset `since` of its log, or else the last line."""
    if server.returncode < 0:
        return f", killed by signal {-server.returncode} (9 often means too little memory); see {log}"
    lines = log.read_bytes()[since:].decode(errors="replace").strip().splitlines()
    said = _first_exception(lines) or (lines[-1] if lines else "it wrote nothing")
    return f": {said[:600]} (see {log})"


def _first_exception(lines: Sequence[str]) -> str | None:
    """With its further lines: pydantic's first says only how many errors there are."""
    for number, line in enumerate(lines):
        if (error := _EXCEPTION.search(line)) and not _NOT_THE_CAUSE.search(line):
            prefix = line[: error.start()]  # vLLM starts each line with the name of its process.
            record = takewhile(lambda each: each.startswith(prefix), lines[number:])  # noqa: B023
            texts = (each.removeprefix(prefix).strip() for each in record)
            return " ".join(takewhile(lambda each: not _AFTER_THE_MESSAGE.search(each), texts))
    return None


def _stop(server: subprocess.Popen[bytes]) -> None:
    if not hasattr(os, "killpg"):  # Windows has no process groups to signal.
        server.kill()
        server.wait()
        return
    for stop in (signal.SIGTERM, signal.SIGKILL):
        # macOS answers with a PermissionError where only dead processes are left in the group.
        with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
            os.killpg(server.pid, stop)
            server.wait(_SECONDS_TO_STOP)


def _healthy(port: int | None) -> bool:
    try:
        with closing(HTTPConnection(_HOST, port, timeout=5)) as connection:
            connection.request("GET", "/health")
            return connection.getresponse().status == 200
    except (OSError, HTTPException):
        return False
