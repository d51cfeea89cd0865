"""A TCP proxy on loopback, which stands for the network between two processes."""

import socket
import struct
import threading
from contextlib import suppress


class Proxy:
    def __init__(self, port, reset_after_bytes=None, resets=0):
        """Its first `resets` connections that carry `reset_after_bytes` back are then reset."""
        self._target = ("127.0.0.1", port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self._reset_after_bytes = reset_after_bytes
        self._resets_wanted = resets
        self.resets = 0
        self.connections = 0
        self._flowing = threading.Event()
        self._flowing.set()
        self._sockets = []
        self._threads = []
        self._acceptor = threading.Thread(target=self._accept)
        self._acceptor.start()

    def cut(self):
        """Holds all bytes back, and tells neither end."""
        self._flowing.clear()

    def heal(self):
        self._flowing.set()

    def reset(self):
        """Breaks the connections that are open now."""
        self._break(*self._sockets)

    def stop_resetting(self):
        self._resets_wanted = 0

    def close(self):
        self._break(self._listener)
        self._acceptor.join()
        self.heal()
        self.reset()
        for thread in self._threads:
            thread.join()
        self._listener.close()

    @staticmethod
    def _break(*sockets):
        for each in sockets:
            with suppress(OSError):
                each.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                each.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with suppress(OSError):
            while True:
                ends = (self._listener.accept()[0], socket.socket())
                self.connections += 1
                self._sockets += ends
                self._threads.append(threading.Thread(target=self._serve, args=ends))
                self._threads[-1].start()

    def _serve(self, caller, server):
        with caller, server:
            if server.connect_ex(self._target) != 0:
                return
            requests = threading.Thread(target=self._carry, args=(caller, server, None))
            requests.start()
            self._carry(server, caller, self._reset_after_bytes)
            requests.join()

    def _carry(self, source, sink, limit):
        carried = 0
        with suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(4096):
                self._flowing.wait()
                carried += len(data)
                if limit is not None and carried > limit and self.resets < self._resets_wanted:
                    self.resets += 1
                    break
                sink.sendall(data)
        self._flowing.wait()
        self._break(source, sink)
