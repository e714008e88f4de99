"""The names, signatures and flags that later releases must keep. A line may only gain optional arguments."""

import argparse
import dataclasses
import importlib
import inspect
import runpy
from pathlib import Path

import pytest

from temps_rag import cli

MODULES = ["temps_rag", "temps_rag.model", "temps_rag.index", "temps_rag.langchain", "temps_rag.llama_index"]
PINNED = Path(__file__).with_name("public_surface.txt")


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    return str(inspect.Signature([each.replace(annotation=each.empty) for each in parameters]))


def members(name, value):
    if not inspect.isclass(value):
        yield f"{name}{signature(value)}"
        return
    ours = [base for base in value.__mro__ if base.__module__.startswith("temps_rag")]
    if dataclasses.is_dataclass(value):
        yield from (f"{name}.{field.name}" for field in dataclasses.fields(value))
        return
    declared = {field for base in ours for field in inspect.get_annotations(base)}
    for field, info in getattr(value, "model_fields", {}).items():
        if field in declared:
            yield f"{name}.{field}{'' if info.is_required() else f' = {info.default!r}'}"
    for base in ours:
        for attribute, member in vars(base).items():
            function = getattr(member, "__func__", getattr(member, "fget", member))
            written = inspect.isfunction(function) and function.__module__.startswith("temps_rag")
            if written and (attribute == "__init__" or not attribute.startswith("_")):
                yield f"{name}.{attribute}{signature(function)}"


def flags(name, run):
    parsers = []

    def stop(parser, *_):
        parsers.append(parser)
        raise SystemExit

    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(argparse.ArgumentParser, "parse_args", stop)
        run()
    parser = parsers[0]
    if parser._subparsers:
        parser = parser._subparsers._group_actions[0].choices[name.split()[-1]]
    return [
        f"{name} {flag}" for action in parser._actions[1:] for flag in action.option_strings or [action.dest]
    ]


def surface():
    lines = set()
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            lines.update(members(f"{module.__name__}.{name}", getattr(module, name)))
    for command in cli._COMMANDS:
        lines.update(flags(f"temps-rag {command}", lambda command=command: cli.main([command])))
    script = str(PINNED.parents[1] / "eval/run_rag.py")
    lines.update(flags("run_rag.py", lambda: runpy.run_path(script, run_name="__main__")))
    return sorted(lines)


def test_the_surface_is_the_pinned_one():
    assert surface() == PINNED.read_text(encoding="utf-8").splitlines()
