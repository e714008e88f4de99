"""TimeQA retrieval under the paper's protocol. Takes the options of `temps-rag eval`."""

import sys

from temps_rag.cli import main

if __name__ == "__main__":
    sys.exit(main(["eval", "timeqa", *sys.argv[1:]]))
