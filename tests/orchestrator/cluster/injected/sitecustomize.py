"""On a test machine's PYTHONPATH: gives its agent synthetic cards, a witness, and a wrong clock."""

import os
import sys
from pathlib import Path

WITNESS = Path(os.environ.get("TEST_MACHINE_WITNESS", "absent"))
ARCHS = os.environ.get("TEST_MACHINE_CARDS", "").split()


def give_synthetic_cards():
    from agents.devices.reader import Discovery
    from agents.service import agent
    from tests.support.synthetic_cards import SyntheticCard

    def discover(host):
        cards = (SyntheticCard(arch, host=host, index=at) for at, arch in enumerate(ARCHS))
        return Discovery(tuple(cards), ())

    agent.discover = discover


def witness_finished_attempts():
    from agents.trial.spool import Spool

    put = Spool.put

    def put_and_tell(spool, attempt):
        put(spool, attempt)
        with (WITNESS / "finished").open("a") as file:
            file.write(f"{attempt.id} {attempt.outcome}\n")

    Spool.put = put_and_tell


def skew_the_clock(*modules):
    """Paddock's own readings of the date. Linux can't give a namespace a date of its own."""
    from datetime import datetime, timedelta
    from importlib import import_module

    class Skewed(datetime):
        @staticmethod
        def now(zone=None):
            seconds = float((WITNESS / "skew_s").read_text() or 0)
            return datetime.now(zone) + timedelta(seconds=seconds)

    for name in modules:
        import_module(name).datetime = Skewed


command = " ".join(sys.orig_argv)
if "default_worker.py" in command:
    if ARCHS:
        give_synthetic_cards()
    witness_finished_attempts()
    skew_the_clock("agents.trial.attempt")
elif "orchestrator.cluster.driver" in command or " up " in command:
    skew_the_clock("orchestrator.store.tables")
