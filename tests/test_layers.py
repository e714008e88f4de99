"""Imports go one way."""

import ast
from pathlib import Path

import temps_rag

LAYERS = [
    {"old_pickles"}, {"pickles"},
    {"arrays", "display", "extras", "files", "forks", "languages", "warn"}, {"text"}, {"times"},
    {"arguments", "clock", "model"}, {"embedding", "timeline"}, {"intents"}, {"scoring"},
    {"documents"}, {"ranker"}, {"reach"}, {"index"}, {"adapters"}, {"eval"},
    {"langchain", "llama_index"}, {"the RAG loop"}, {"train"}, {"cli"}, {"__init__", "__main__"},
]  # fmt: skip
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names}
# The frameworks' `audit` and `evaluate` are built on `eval`, and these modules of it run the frameworks.
RAG_LOOP = {("eval", "frameworks"), ("eval", "rag"), ("eval", "rag_report")}


def layer(parts):
    return "the RAG loop" if tuple(parts[:2]) in RAG_LOOP else parts[0]


def test_a_package_imports_only_itself_and_lower_layers():
    root, upward = Path(temps_rag.__file__).parent, []
    for path in root.rglob("*.py"):
        own = layer(path.relative_to(root).with_suffix("").parts)
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("temps_rag."):
                other = layer(node.module.split(".")[1:])
                if other != own and LEVEL[other] >= LEVEL[own]:
                    upward.append(f"{path.relative_to(root)} imports {node.module}")
    assert upward == []
