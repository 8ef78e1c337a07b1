"""The stand-in server of the chaos runs, which notes from inside whatever must not happen."""

import sys
import time
from pathlib import Path

from tests.support import stand_in_server

WRONG_BUILD = "built after this experiment was submitted"
_WITNESS = """
def bear_witness():
    import fcntl, re, signal
    from pathlib import Path
    witness = Path(os.environ["HOME"]).parents[2] / "witness"
    card = os.environ.get("ROCR_VISIBLE_DEVICES") or os.environ.get("CUDA_VISIBLE_DEVICES")
    if "--help" in sys.argv or not witness.exists():
        return
    def note(event):
        with (witness / "events").open("a") as file:
            file.write(f"{event} {os.getpid()}\\n")
    def hang(*_):
        global FAULT
        FAULT = "hang"
    signal.signal(signal.SIGUSR1, hang)
    try:
        fcntl.flock(os.open(witness / f"card-{card}", os.O_CREAT), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        note("overlap")
    if (witness / f"service-{card}").exists():
        note("beside-the-service")
    note("start")
    model = re.search(r"model-([0-9]+).gguf", " ".join(sys.argv))
    if model and int(model[1]) < FIRST_EXPERIMENT:
        log(WRONG_BUILD)

bear_witness()
main()
"""


def build_server(lab, first_experiment):
    """In place, as a linker does. It tells in its log if an earlier experiment starts it."""
    source = Path(stand_in_server.__file__).read_text().partition('if __name__ == "__main__"')[0]
    marks = f"FIRST_EXPERIMENT = {first_experiment}\nWRONG_BUILD = {WRONG_BUILD!r}\n"
    program = lab.bin / "llama-server"
    program.unlink()
    time.sleep(0.2)
    program.write_text(f"#!{sys.executable} -IS\n{source}{marks}{_WITNESS}")
    program.chmod(0o755)
