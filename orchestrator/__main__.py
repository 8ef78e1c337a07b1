"""`python -m orchestrator` is `paddock`."""

from orchestrator.cli.main import main

main()
