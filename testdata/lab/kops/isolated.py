"""Sets up a new network namespace, hands its two listening sockets to the parent, and becomes a program.

    isolated.py PARENT_SOCKET FOLDER PROGRAM...
"""

import fcntl
import os
import socket
import struct
import subprocess
import sys
from pathlib import Path

PROXY_PORT = 3128
SIOCSIFFLAGS, IFF_UP = 0x8914, 0x1


def main() -> None:
    parent, folder, program = socket.socket(fileno=int(sys.argv[1])), Path(sys.argv[2]), sys.argv[3:]
    resolver = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    fcntl.ioctl(resolver, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    resolver.bind(("127.0.0.1", 53))
    proxy = socket.create_server(("127.0.0.1", PROXY_PORT), backlog=128)

    (folder / "resolv.conf").write_text("nameserver 127.0.0.1\n")
    subprocess.run(["mount", "--bind", folder / "resolv.conf", "/etc/resolv.conf"], check=True)
    socket.send_fds(parent, [b"."], [proxy.fileno(), resolver.fileno()])
    os.execv(program[0], program)


if __name__ == "__main__":
    main()
