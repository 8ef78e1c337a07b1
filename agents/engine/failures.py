"""Why a server failed. Nearly everything exits with 1, so the log has to tell."""

import re
import signal
from itertools import chain, product

from agents.protocol.attempt import Cause
from agents.system.errors import PaddockError


class ServerFailure(PaddockError):
    def __init__(self, cause: Cause, reason: str, *, killed: bool = False) -> None:
        super().__init__(reason)
        self.cause: Cause = cause
        self.killed = killed


ONE_SLOT_ONLY = "limited to a single server slot"
USAGE = re.compile(r"^usage: .* \[options\]$", re.M)
_REFUSED = "The build refused the command line"
_CRASHED = "The server crashed"
_NO_SUCH_DEVICE = r"invalid device: "
_OUT_OF_MEMORY = (
    r"out of memory|insufficient memory|OutOfDeviceMemory|OUT_OF_(DEVICE_|HOST_)?MEMORY"
    r"|can't allocate \d+ Bytes|Device memory allocation of size \d+ failed|std::bad_alloc"
    r"|(unable|failed) to allocate \S+ buffer|failed to allocate (compute|buffer for)"
    r"|resource allocation failed|BLAS_STATUS_ALLOC_FAILED"
)
_SIGNS: tuple[tuple[Cause, str, str], ...] = (
    (
        "load_failed",
        _NO_SUCH_DEVICE,
        "The build has no such device (if it is a `bin` for another backend, set `backend:`)",
    ),
    (
        "bad_flag",
        r"error: (invalid|unknown) (argument|parameter for argument)|error while handling argument",
        _REFUSED,
    ),
    (
        "bad_flag",
        r"requires (flash_attn|Flash Attention)",
        "Its flags can't hold together (turn flash-attn on, or take the other away)",
    ),
    ("bad_flag", ONE_SLOT_ONLY, "This build speculates only with one slot (remove concurrency)"),
    (
        "out_of_memory",
        _OUT_OF_MEMORY,
        "Out of memory (try a smaller ctx-size, ubatch-size or n-gpu-layers)",
    ),
    ("load_failed", r"failed to open GGUF file", "A model file is missing"),
    ("load_failed", r"invalid magic characters", "A model file is not GGUF"),
    (
        "load_failed",
        r"failed to read key-value pairs|data is not within the file bounds",
        "A model file is cut short; download it again",
    ),
    (
        "load_failed",
        r"unknown model architecture|has invalid ggml type",
        "This build can't read the model; use the fork or release that it was made for",
    ),
    ("load_failed", r"illegal split file idx", "Name the first shard of a split model"),
    ("load_failed", r"error while loading shared libraries", "The binary can't start"),
    ("load_failed", r"couldn't bind (HTTP|to) server socket", "The server could not listen"),
)
# These only say that something failed. The most telling comes first, wherever it stands in the log:
# an abort writes straight to stderr, and so overtakes the logger that has its reason.
_SYMPTOMS: tuple[tuple[Cause, str, str], ...] = (
    ("load_failed", r"error loading model", "The load failed"),
    ("crash", r"rocBLAS error|(CUDA|ROCm) error: |backend failed with error", _CRASHED),
    ("crash", r"what\(\): |Exception caught at file", _CRASHED),
    ("crash", r"SYCL error: |GGML_ASSERT", _CRASHED),
    ("crash", r"\.(c|cc|cpp|cu|cuh|h|hpp):\d+: \S", _CRASHED),
    ("load_failed", r"failed to load (draft )?model", "The load failed"),
    ("crash", r"terminate called", _CRASHED),
)
_NO_RUNTIME = re.compile(r"failed to initialize (CUDA|ROCm): .*")
# Warnings that look fatal and are not.
_HARMLESS = re.compile(r"pinned memory|failed to fit params")
# SIGKILL and SIGTERM, also as a shell or a container reports them. On SIGTERM the server exits 0.
_ENDED_FROM_OUTSIDE = (-9, -15, 137, 143, 0)
_LOG_PREFIX = re.compile(r"^[\d.]+ [A-Z] ")


def explain_exit(log: str, exit_code: int) -> ServerFailure:
    if sign := find_sign(log):
        return sign
    if exit_code < 0:
        how = f"was killed by signal {-exit_code} ({signal.strsignal(-exit_code)})"
    else:
        how = f"exited with status {exit_code}"
    lines = [line for line in log.splitlines() if line.strip()]
    last = f" Its last line: {_quoted(lines[-1])}" if lines else " Its log is empty."
    return ServerFailure(
        "crash", f"The server {how}.{last}", killed=exit_code in _ENDED_FROM_OUTSIDE
    )


def find_sign(log: str) -> ServerFailure | None:
    """The first specific line decides, or else the most telling symptom."""
    if (usage := USAGE.search(log)) and (said := log[: usage.start()].strip()):
        # Of a word that is no number, C++ says only which function choked on it.
        last = re.sub(r"^sto[ifdlu]+$", "a flag lacks its number", said.splitlines()[-1])
        return ServerFailure("bad_flag", f"{_REFUSED}: {_quoted(last)}")
    # By itself this is harmless: a config on the CPU is meant to find no card.
    if (why := _NO_RUNTIME.search(log)) and re.search(_NO_SUCH_DEVICE, log):
        advice = "The build can't reach its card (`paddock doctor` checks the driver)"
        return ServerFailure("load_failed", f"{advice}: {_quoted(why[0])}")
    lines = [line for line in log.splitlines() if not _HARMLESS.search(line)]
    specific = ((sign, line) for line in lines for sign in _SIGNS)
    # SYCL writes an exception's text on the line before the one that says where it was caught.
    lines_joined = "\n".join(lines).replace("\nException caught at", " Exception caught at")
    symptoms = product(_SYMPTOMS, lines_joined.split("\n"))
    for (cause, pattern, meaning), line in chain(specific, symptoms):
        if re.search(pattern, line):
            drafter = " (the drafter)" if "failed to load draft model" in log else ""
            return ServerFailure(cause, f"{meaning}{drafter}: {_quoted(line)}")
    return None


def explain_no_speculation(log: str) -> ServerFailure:
    found = re.search(r"^.*(vocabs are not compatible|failed to initialize specul).*$", log, re.M)
    advice = _quoted(found[0]) if found else "check that spec-type suits the drafter."
    return ServerFailure(
        "no_speculation", f"The server started without the speculation asked for: {advice}"
    )


def check_no_config_file(log: str) -> None:
    if found := re.search(r"using config file: (.*)", log):
        raise ServerFailure(
            "hidden_config",
            f"llama-server read {found[1].strip()[:300]}, whose settings the result would not "
            "show. Move that file away, and put what it sets in the spec's flags.",
        )


def _quoted(line: str) -> str:
    return " ".join(_LOG_PREFIX.sub("", line).split())[:300]
