"""A training run's settings: a recipe, with a TOML file laid over it."""

import tomllib
from dataclasses import asdict, dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any

from temps_rag.model.config import ModelConfig

RECIPES = ("ours", "short", "paper")
_CHOICES = {
    "templates": ("ours", "paper"),
    "labels": ("overlap", "paper"),
    "loss": ("listwise", "cosent"),
    "optimizer": ("muon", "adamw"),
}


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A group is a question, a passage that fits it, and some that don't. A shard is built at a time."""

    seed: int = 42

    shards: int = 2
    groups_per_shard: int = 13_000
    """For each process."""
    groups_per_batch: int = 32
    epochs: int = 1
    """Passes over all shards, each built anew."""
    passes: int = 3
    """Passes over a shard while its token states are in memory."""

    templates: str = "ours"
    first_year: int = 1000
    last_year: int = 2040
    modern_share: float = 0.85
    """Of dates drawn from recent centuries, the rest being even over all years."""
    prose_share: float = 0.25
    """Of groups built around a time in real prose."""
    near_negatives: int = 1
    random_negatives: int = 1
    undated_share: float = 0.15
    """Of random negatives that name no time."""
    typo_share: float = 0.12
    article_share: float = 0.5
    """Of the TimeQA train articles whose questions join each shard."""

    labels: str = "overlap"
    loss: str = "listwise"

    optimizer: str = "muon"
    learning_rate: float = 3e-3
    weight_decay: float = 0.01
    warm_up: float = 0.05
    checkpoint_every: int = 1000
    """In steps."""

    model: ModelConfig = field(default_factory=ModelConfig)


def load_settings(recipe: str, path: Path | None = None, *, seed: int | None = None) -> Settings:
    """Raises ValueError, naming the setting, for one that is unknown or out of range."""
    values = tomllib.loads(files(__package__).joinpath(f"recipes/{recipe}.toml").read_text(encoding="utf-8"))
    model = values.pop("model", {})
    try:
        if path:
            values |= tomllib.loads(path.read_text(encoding="utf-8-sig"))
            model |= dict(values.pop("model", {}))
        if seed is not None:
            values["seed"] = seed
        settings = Settings(
            **_checked(values, Settings()), model=ModelConfig(**_checked(model, ModelConfig()))
        )
        if not 100 <= settings.first_year < settings.last_year <= 2400:
            raise ValueError("first_year and last_year must rise, from 100 to 2400")
    except (ValueError, TypeError) as error:
        raise ValueError(f"{path or recipe}: {error}") from error
    return settings


def _checked(values: dict[str, Any], defaults: Settings | ModelConfig) -> dict[str, Any]:
    known, checked = asdict(defaults), {}
    for name, value in values.items():
        if name not in known:
            raise ValueError(f"unknown setting {name!r}; the settings are {', '.join(known)}")
        kind = type(known[name])
        if type(value) is not kind and (kind, type(value)) != (float, int):
            raise ValueError(f"{name} must be of type {kind.__name__}, not {value!r}")
        if name in _CHOICES and value not in _CHOICES[name]:
            raise ValueError(f"{name} must be one of {', '.join(_CHOICES[name])}, not {value!r}")
        may_be_zero = kind is float or name.endswith(("seed", "negatives", "layers", "dimensions"))
        if kind in (int, float) and not (0 if may_be_zero else 1) <= value <= (
            1 if name.endswith("share") else 2**63
        ):
            raise ValueError(f"{name} = {value} is out of range")
        checked[name] = kind(value)
    return checked
