"""Train the short recipe under three seeds, then with one choice undone at a time.

    python eval/compare_recipes.py

Prints the validation figures as a Markdown table. Models stay in runs/module/, and a stopped run goes on.
"""

import json
import subprocess
import sys
from pathlib import Path

RUNS = Path("runs/module")
FIGURES = ("relative_first", "timeqa_mrr", "templates_read", "prose_read", "roles")
VARIANTS = {
    "seed 1": "seed = 1",
    "seed 2": "seed = 2",
    "seed 3": "seed = 3",
    "CoSENT loss": 'loss = "cosent"',
    "no near misses": "near_negatives = 0\nrandom_negatives = 2",
    "the paper's labels": 'labels = "paper"',
}


def validation(name: str, settings: str) -> dict[str, float]:
    folder = RUNS / name.replace(" ", "-")
    folder.mkdir(parents=True, exist_ok=True)
    (path := folder / "settings.toml").write_text(f"{settings}\n", encoding="utf-8")
    command = ["temps_rag", "train", str(folder), "--recipe", "short", "--settings", str(path)]
    subprocess.run([sys.executable, "-m", *command], check=True, stdout=subprocess.DEVNULL)
    return dict(json.loads((folder / "validation.jsonl").read_text(encoding="utf-8").splitlines()[-1]))


def main() -> None:
    print(f"| Short recipe | {' | '.join(f'`{each}`' for each in FIGURES)} |\n{'|---' * (1 + len(FIGURES))}|")
    for name, settings in VARIANTS.items():
        figures = validation(name, settings)
        cells = (f"{figures[each]:.3f}" for each in FIGURES)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
