"""A RAG run on disk: `run.json` says what it is, and `answers.jsonl` grows by a line for each answer."""

import json
import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from temps_rag.eval.data import located, read_records
from temps_rag.eval.llm import Answer
from temps_rag.extras import needs_extra
from temps_rag.files import write_whole

with needs_extra("eval"):
    from filelock import FileLock, Timeout

FORMAT = 1


class Answers:
    """The answers so far, by prompt key. Threads may add to it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._open = True
        with path.open("a+b") as file:
            file.seek(0)
            whole, newline, last = file.read().rpartition(b"\n")
            # A run that was killed may have left a line without its end.
            try:
                json.loads(last)
                file.write(b"\n")
            except ValueError:
                file.truncate(len(whole + newline))
        self.by_key = dict(read_records(path, lambda row: (row.pop("key"), Answer(**row))))

    def add(self, key: str, answer: Answer) -> None:
        with self._lock:
            if self._open:
                with self._path.open("a", encoding="utf-8") as file:
                    file.write(json.dumps({"key": key} | asdict(answer)) + "\n")
                    file.flush()
                    os.fsync(file.fileno())
                self.by_key[key] = answer

    def close(self) -> None:
        """Take no more: a request that outlives a stopped run must not write into the next one's folder."""
        with self._lock:
            self._open = False


@contextmanager
def open_run(folder: Path, settings: Mapping[str, Any]) -> Iterator[Answers]:
    """Start a run in `folder`, or resume the one there if it has the same `settings`."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise OSError(f"another run is using {folder}") from None
    with held:
        manifest, answers = folder / "run.json", folder / "answers.jsonl"
        if manifest.exists() or answers.exists():
            _check_same(manifest, json.loads(json.dumps(settings)))
        else:
            write_whole(manifest, json.dumps({"format": FORMAT, "settings": settings}, indent=1) + "\n")
        with closing(Answers(answers)) as opened:
            yield opened


def _check_same(manifest: Path, settings: dict[str, Any]) -> None:
    with located(str(manifest)):
        saved = json.loads(manifest.read_bytes())
        if saved["format"] > FORMAT:
            raise ValueError(f"format {saved['format']} is newer than this temps-rag reads; upgrade it")
        changes = _changes(saved["settings"], settings)
    if changes:
        raise ValueError(
            f"{manifest.parent} holds a run with other settings ({'; '.join(changes)}). "
            "Restore them, or choose a new folder with --out."
        )


def _changes(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    changes = []
    # Answers are kept by their prompts, so a later temps-rag that picks other passages only asks anew.
    for name in (name for name in old | new if name != "temps-rag"):
        was, now = old.get(name), new.get(name)
        if isinstance(was, dict) and isinstance(now, dict):
            changes += [f"{name}: {change}" for change in _changes(was, now)]
        elif was != now:
            changes.append(f"{name} differs" if isinstance(was, list) else f"{name} was {was}, is {now}")
    return changes
