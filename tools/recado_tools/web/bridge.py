"""Runs inside the sandbox, where it joins a loopback port to the proxy's socket.

Usage: bridge.py PORT SOCKET COMMAND… It imports only the standard library.
"""

import contextlib
import os
import signal
import socket
import sys
import threading


def _copy(source: socket.socket, sink: socket.socket) -> None:
    with contextlib.suppress(OSError):  # the command sees its connection end, and reports that
        while chunk := source.recv(2**16):
            sink.sendall(chunk)
    with contextlib.suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


def _join(client: socket.socket, path: str) -> None:
    with client, socket.socket(socket.AF_UNIX) as proxy:
        proxy.connect(path)
        upload = threading.Thread(target=_copy, args=(client, proxy))
        upload.start()
        _copy(proxy, client)
        upload.join()


def main() -> None:
    port, path, *command = sys.argv[1:]
    listener = socket.create_server(("127.0.0.1", int(port)), backlog=128)
    if os.fork():
        for ignored in (signal.SIGPIPE, signal.SIGXFSZ):  # by Python, and exec would keep that
            signal.signal(ignored, signal.SIG_DFL)
        os.execv(command[0], command)
    for output in (1, 2):  # or the command's output would never end
        os.dup2(os.open(os.devnull, os.O_WRONLY), output)
    while True:
        threading.Thread(target=_join, args=(listener.accept()[0], path)).start()


if __name__ == "__main__":
    main()
