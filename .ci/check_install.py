"""Run from outside the checkout: is the named distribution whole, and does it do its main job?"""

import subprocess
import sys
from importlib.metadata import files
from pathlib import Path

from temps_rag import TemporalRanker

installed = [path.as_posix() for path in files(sys.argv[1]) or ()]
tops = {path.split("/")[0] for path in installed if not path.startswith("..") and ".dist-info/" not in path}
assert tops == {"temps_rag"}, tops
tracked = subprocess.check_output(["git", "ls-files", "temps_rag"], cwd=Path(__file__).parents[1], text=True)
missing = set(tracked.splitlines()) - set(installed)
assert "temps_rag/model/bundled/model.safetensors" in tracked and not missing, missing

passages = ["She has led the firm since 2011.", "He led the firm from 1994 to 1998."]
best = TemporalRanker().rank("Who led the firm in 1996?", passages)[0]
assert (best.index, best.used_module) == (1, True), best
demo = subprocess.run(["temps-rag", "demo"], check=True, capture_output=True, text=True)
assert "contains it" in " ".join(demo.stdout.split()), demo.stdout
assert "reader" not in demo.stderr, demo.stderr  # Ranking goes on without one, with a warning.
