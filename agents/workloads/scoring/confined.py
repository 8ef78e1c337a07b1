"""The process in which generated code runs. A script: it imports nothing of ours.

Three locks, none of which needs root or a namespace, and all of which hold for root too:
Landlock lets it read Python's library and nothing else, seccomp allows only the system calls that
computing needs, and resource limits bound its time and memory. If one fails, no code is run.
"""

import ctypes
import errno
import json
import os
import resource
import signal
import struct
import sys
import types

MARK = "confined\n"
PASSED = 86
"""An exit status that `exit()` in the generated code does not give by chance."""

_LONGEST_REPORT_BYTES = 4096
_PR_SET_PDEATHSIG, _PR_SET_NO_NEW_PRIVS = 1, 38
# These numbers are the same on every architecture.
_LANDLOCK_CREATE_RULESET, _LANDLOCK_ADD_RULE, _LANDLOCK_RESTRICT_SELF = 444, 445, 446
_EVERY_FILE_RIGHT, _READ_FILE, _READ_FOLDER, _PATH_BENEATH = (1 << 13) - 1, 1 << 2, 1 << 3, 1
_SECCOMP_ERRNO, _SECCOMP_ALLOW, _SECCOMP_MASKED_EQUAL = 0x00050000, 0x7FFF0000, 7

# No socket, fork, exec, signal to another process, change to a file, or change to a limit.
_CALLS = (
    *("read", "readv", "pread64", "write", "writev", "lseek", "close", "getdents64", "getcwd"),
    *("stat", "lstat", "fstat", "newfstatat", "statx", "readlink", "readlinkat"),
    *("brk", "mmap", "munmap", "mremap", "mprotect", "madvise", "futex", "getrandom"),
    *("rt_sigaction", "rt_sigprocmask", "rt_sigreturn", "sigaltstack", "restart_syscall"),
    *("clock_gettime", "clock_getres", "gettimeofday", "time", "nanosleep", "clock_nanosleep"),
    *("getpid", "gettid", "getuid", "geteuid", "getgid", "getegid", "uname", "exit", "exit_group"),
)
# Calls that open a file, and which argument holds their flags.
_OPENING_CALLS = {"open": 1, "openat": 2}
_WRITING_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC


def main() -> None:
    job = json.load(sys.stdin)
    report = os.dup(2)
    try:
        _confine(job["cpu_s"], job["memory_bytes"])
    except OSError as error:
        os.write(report, str(error).encode())
        os._exit(1)
    os.write(report, MARK.encode())
    # Not __main__, so that a reply's own demonstration stays out of it.
    solution = sys.modules["solution"] = types.ModuleType("solution")
    try:
        for part in job["parts"]:
            exec(part, vars(solution))
    except BaseException as error:  # noqa: BLE001  Whatever it raises, it has failed.
        os.write(report, f"{type(error).__name__}: {error}"[:200].rstrip(": ").encode())
        os._exit(1)
    os._exit(PASSED)


def _confine(cpu_s: int, memory_bytes: int) -> None:
    libc = ctypes.CDLL(None, use_errno=True)
    seccomp = ctypes.CDLL("libseccomp.so.2")
    os.dup2(1, 2)
    for option, value in ((_PR_SET_PDEATHSIG, signal.SIGKILL), (_PR_SET_NO_NEW_PRIVS, 1)):
        _checked("prctl", libc.prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0))))
    for limit, most in (
        (resource.RLIMIT_CPU, cpu_s),
        (resource.RLIMIT_AS, memory_bytes),
        (resource.RLIMIT_FSIZE, _LONGEST_REPORT_BYTES),
        (resource.RLIMIT_NOFILE, 64),
        (resource.RLIMIT_CORE, 0),
    ):
        ceiling = resource.getrlimit(limit)[1]
        most = most if ceiling == resource.RLIM_INFINITY else min(most, ceiling)
        resource.setrlimit(limit, (most, most))
    _read_only_libraries(libc)
    _allow_only_computing(seccomp)


def _read_only_libraries(libc: ctypes.CDLL) -> None:
    def call(number: int, *arguments: int | bytes) -> int:
        longs = (ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)
        return _checked("Landlock", libc.syscall(ctypes.c_long(number), *longs))

    ruleset = call(_LANDLOCK_CREATE_RULESET, struct.pack("=Q", _EVERY_FILE_RIGHT), 8, 0)
    # Python's extension modules load the system's libraries, or those beside Python's own.
    for folder in (*sys.path, f"{sys.base_prefix}/lib", "/lib", "/lib64", "/usr/lib", "/usr/lib64"):
        try:
            opened = os.open(folder, os.O_PATH | os.O_DIRECTORY)
        except OSError:
            continue
        rule = struct.pack("=Qi", _READ_FILE | _READ_FOLDER, opened)
        call(_LANDLOCK_ADD_RULE, ruleset, _PATH_BENEATH, rule, 0)
        os.close(opened)
    call(_LANDLOCK_RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _allow_only_computing(seccomp: ctypes.CDLL) -> None:
    seccomp.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(seccomp.seccomp_init(_SECCOMP_ERRNO | errno.EPERM))
    conditions = dict.fromkeys(_CALLS, b"") | {
        name: struct.pack("=IIQQ", at, _SECCOMP_MASKED_EQUAL, _WRITING_FLAGS, 0)
        for name, at in _OPENING_CALLS.items()
    }
    for name, condition in conditions.items():
        # Negative where this architecture has no such call.
        if (number := seccomp.seccomp_syscall_resolve_name(name.encode())) >= 0:
            count = 1 if condition else 0
            seccomp.seccomp_rule_add_array(rules, _SECCOMP_ALLOW, number, count, condition)
    if (status := seccomp.seccomp_load(rules)) != 0:
        raise OSError(f"seccomp: {os.strerror(-status)}")


def _checked(what: str, result: int) -> int:
    if result < 0:
        raise OSError(f"{what}: {os.strerror(ctypes.get_errno())}")
    return result


if __name__ == "__main__":
    main()
