"""The model card that a training run leaves beside its weights."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict

from temps_rag.train.settings import Settings


def model_card(
    settings: Settings, sources: Sequence[str], figures: Mapping[str, float], start: str | None
) -> str:
    """Markdown, with the Hub's front matter."""
    table = "\n".join(f"| `{name}` | {value:.3f} |" for name, value in figures.items())
    recipe = {"prose": list(sources), "started_from": start, **asdict(settings)}
    return f"""---
library_name: temps-rag
language: en
---

# A TEMPS module

Trained with `temps-rag train`. The method is from Hassani, Romero, Bouzeghoub and Jacquelinet, "TEMPS:
Temporal Sentence Embeddings for Temporal Information Retrieval", EMNLP 2026.
These are not the authors' weights. Use them with `TemporalRanker(model=FOLDER)`.

## Data and recipe

Templates, and the prose named below, labelled by temps-rag's rules. TimeQA, where it is named, is by
Chen, Wang and Wang (2021; BSD-3-Clause, with text from Wikipedia), whose annotators labelled its answers.

```json
{json.dumps(recipe, indent=2)}
```

## Validation

| Figure | Value |
|---|---|
{table}

## Limits

English only. It reads one time in a short window, and no year before 1 or after 2599.
"""
