"""`python -m temps_rag`, which is how `torchrun` starts the command."""

from temps_rag.cli import main

raise SystemExit(main())
