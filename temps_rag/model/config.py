"""The shape of a TEMPS module, as `config.json` records it."""

import json
from dataclasses import asdict, dataclass
from math import inf
from pathlib import Path
from typing import Self

from temps_rag.model.hub import BACKBONE

FORMAT_VERSION = 1
MIXING_HEADS = 4


@dataclass(frozen=True, kw_only=True)
class ModelConfig:
    """The defaults are the shipped model's."""

    backbone: str = BACKBONE
    backbone_fingerprint: str = ""
    """Tells the backbone that the weights were trained on from any other."""
    backbone_layers: int = 2
    """How many frozen layers lie under the trained part."""
    max_tokens: int = 64
    mixing_layers: int = 2
    """Small trained transformer layers over the frozen token states. The paper has none."""
    spells_numbers: bool = True
    """Whether the trained part sees each number's digits. The paper's does not."""
    token_width: int = 128
    pooling_heads: int = 8
    width: int = 384
    anchor_base: float = 10_000.0
    """The n of the anchor's sinusoids."""
    dimensions: int = 0
    """Dimensions of a free Gaussian, as in the paper. 0 puts three on the calendar: span, start and end."""

    @property
    def on_calendar(self) -> bool:
        return not self.dimensions

    def to_json(self) -> str:
        return json.dumps({"format_version": FORMAT_VERSION, **asdict(self)}, indent=2) + "\n"

    @classmethod
    def read(cls, path: Path) -> Self:
        """Raises ValueError if the file is damaged, newer, or not a TEMPS module's."""
        try:
            fields = dict(json.loads(path.read_bytes()))
        except (ValueError, TypeError) as error:
            raise ValueError(f"{path} is damaged: {error}") from error
        version = fields.pop("format_version", None)
        if not isinstance(version, int):
            raise ValueError(f"{path} has no format_version, so {path.parent} is not a temps-rag model")
        if version > FORMAT_VERSION:
            raise ValueError(
                f"{path} has format version {version}, newer than the {FORMAT_VERSION} that this release "
                "reads; upgrade temps-rag"
            )
        defaults = asdict(cls())
        for name, value in fields.items():
            is_known = name in defaults and type(value) is type(defaults[name])
            if not is_known or (isinstance(value, int | float) and not 0 <= value < inf):
                raise ValueError(f"{path} is damaged: unexpected {name} = {value!r}")
        return cls(**fields)
