"""Every frame on a test machine's own link. Run as a script, it is the process that records."""

import select
import socket
import subprocess
import sys
from contextlib import contextmanager

_EVERY_PROTOCOL = 3
_SO_RCVBUFFORCE = 33
_SOL_PACKET, _PACKET_STATISTICS = 263, 6


@contextmanager
def captured(machine):
    """Gives bytes, which are filled in on leaving."""
    frames, file = bytearray(), machine.witness / "capture"
    command = machine.inside(sys.executable, "-IS", __file__, file)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as recorder:
        assert recorder.stdout.readline()
        yield frames
    assert recorder.returncode == 0
    frames += file.read_bytes()


def say_in_clear(sender, receiver, words):
    send = f"socket.socket(type=socket.SOCK_DGRAM).sendto({words!r}, ({receiver.ip!r}, 9))"
    subprocess.run(sender.inside(sys.executable, "-ISc", f"import socket; {send}"), check=True)


def _record(path):
    link = socket.socket(socket.AF_PACKET, socket.SOCK_RAW)
    link.setsockopt(socket.SOL_SOCKET, _SO_RCVBUFFORCE, 64 << 20)
    link.bind(("eth0", _EVERY_PROTOCOL))
    print("recording", flush=True)
    with open(path, "wb") as file:  # noqa: PTH123
        while link in select.select([link, sys.stdin], [], [])[0]:
            file.write(link.recv(1 << 18))
    dropped = link.getsockopt(_SOL_PACKET, _PACKET_STATISTICS, 8)[4:]
    sys.exit("Frames were dropped." if any(dropped) else 0)


if __name__ == "__main__":
    _record(sys.argv[1])
