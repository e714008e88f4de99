"""Aliases for the pickles of the first two releases, which named private modules and classes.

The tables record what those releases wrote. They say nothing of where code lives now, and never change.
"""

import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# For each old module, its classes' public homes. None is a private class, of which only the state is needed.
_OLD_NAMES: dict[str, dict[str, str | None]] = {
    "temps_rag.adapters.options": {"_Built": None, "_Warned": None},
    "temps_rag.index.temporal_index": {"Hit": "temps_rag.index", "TemporalIndex": "temps_rag.index"},
    "temps_rag.langchain.index": {"TemporalIndexRetriever": "temps_rag.langchain"},
    "temps_rag.langchain.reranker": {"TemporalReranker": "temps_rag.langchain"},
    "temps_rag.langchain.retriever": {"TemporalRetriever": "temps_rag.langchain"},
    "temps_rag.langchain.stamper": {"TemporalStamper": "temps_rag.langchain"},
    "temps_rag.llama_index.index": {"TemporalIndexRetriever": "temps_rag.llama_index", "_Options": None},
    "temps_rag.llama_index.reranker": {"TemporalReranker": "temps_rag.llama_index"},
    "temps_rag.llama_index.retriever": {"TemporalRetriever": "temps_rag.llama_index", "_Options": None},
    "temps_rag.llama_index.stamper": {"TemporalStamper": "temps_rag.llama_index"},
    "temps_rag.model.backbone": {"_Dense": None, "_Layer": None},
    "temps_rag.model.lazy": {"LazyModule": None},
    "temps_rag.model.reader": {"LazyReader": None},
    "temps_rag.model.relevance": {"Relevance": None},
    "temps_rag.ranker": {"RankedPassage": "temps_rag", "TemporalRanker": "temps_rag"},
    "temps_rag.scoring.calendar": {"CalendarScorer": None},
    "temps_rag.scoring.combined": {"CombinedScorer": None},
    "temps_rag.scoring.pool": {"TimelessPools": None},
    "temps_rag.scoring.temps": {"TempsScorer": None},
    "temps_rag.times.expressions": {"TimeExpression": "temps_rag"},
    "temps_rag.times.interval": {"Conventions": None},
}
_CONVENTIONS = "day_first", "fiscal_start", "language"
_RANKER_PARTS = (
    "conventions",
    "_reader",
    "_scorer",
    "_module",
    "_relevance",
    "_reads_any_language",
    "_timeless",
)


class _OldObject:
    """Stands in for a private class that is gone, and holds its attributes."""

    def __setstate__(self, state: dict[str, Any] | list[Any]) -> None:
        if isinstance(state, list):  # Only `Conventions` pickled its fields by position.
            state = dict(zip(_CONVENTIONS, state, strict=False))
        vars(self).update(state.get("__dict__", state))  # pydantic keeps a model's fields one level down


def _old_class(module: str, name: str) -> type:
    if name not in _OLD_NAMES[module]:
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    home = _OLD_NAMES[module][name]
    return getattr(import_module(home), name) if home else _OldObject


class _AliasLoader(Loader):
    """Loads a module as usual, or as empty if it is gone, and answers for the old names that it lacks."""

    def __init__(self, current: ModuleSpec | None) -> None:
        self._loader = current and current.loader

    def exec_module(self, module: ModuleType) -> None:
        if self._loader and module.__spec__:
            module.__loader__ = module.__spec__.loader = self._loader
            self._loader.exec_module(module)
        vars(module).setdefault("__getattr__", partial(_old_class, module.__name__))


class _AliasFinder:
    """`pickle.load` finds a class only by importing its module, so the aliases hook into imports."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        if name not in _OLD_NAMES:
            return None
        others = (each for each in sys.meta_path if not isinstance(each, _AliasFinder))
        specs = (each.find_spec(name, path, target) for each in others if hasattr(each, "find_spec"))
        current = next(filter(None, specs), None)
        spec = current or ModuleSpec(name, None)
        spec.loader = _AliasLoader(current)
        return spec


sys.meta_path.insert(0, _AliasFinder())


def old_options(options: dict[str, Any]) -> dict[str, Any]:
    """The first release had no `language`, and its `day_first=False` was the default, which is now None."""
    if "language" not in options and options.get("day_first") is False:
        return options | {"day_first": None}
    return options


def ranker_state(old: dict[str, Any]) -> dict[str, Any]:
    """An old ranker's attributes as today's state."""
    conventions = old["conventions"]
    options = {name: getattr(conventions, name) for name in _CONVENTIONS if hasattr(conventions, name)}
    options |= {name: old[name] for name in ("scorer", "alpha", "strict", "prefer_current") if name in old}
    options["model"], options["device"] = vars(old.get("_module") or old["_reader"])["_source"]
    if "_relevance" in old:
        options["reader"] = vars(old["_relevance"])["_source"]
    attributes = {name: value for name, value in old.items() if name not in (*options, *_RANKER_PARTS)}
    return {"options": old_options(options), "attributes": attributes}


def model_state(old: dict[str, Any]) -> dict[str, Any]:
    """An old `TempsModel` held its torch objects. The first release's backbone wrapped each layer as well."""
    backbone = vars(old["_backbone"])
    if backbone.pop("_layers", None):
        backbone["_cut"] = {None: backbone["_bert"]}
    return old
