"""The command line that the scripts for our model-labelled sets share."""

import argparse
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from temps_rag.cli.eval import command_line, show
from temps_rag.display import one_line
from temps_rag.eval.report import Report


def run(name: str, description: str | None, report: Callable[..., Report], flag: str, **options: Any) -> None:
    """Save and show `report(command, folder, half, value)`. The value is that of the script's own `flag`."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("folder", type=Path)
    add("--half", choices=("tune", "report"), help="default: both")
    own = add(flag, **options).dest
    add("--out", type=Path, default=Path("runs", name), metavar="FOLDER", help="default: %(default)s")
    given = parser.parse_args()
    program = shlex.join(["python", f"eval/{name}_set.py", str(given.folder)])
    command = command_line(program, vars(given), vars(parser.parse_args([str(given.folder)])))
    try:
        made = report(command, given.folder, given.half, getattr(given, own))
        made.save(given.out)
    except (ValueError, OSError) as error:
        sys.exit(f"{name}_set: {one_line(str(error))}")
    show(made, given.out)
