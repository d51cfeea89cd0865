"""A run of the program that a test can watch, pause and end."""

import os
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

TENON = str(Path(os.environ["TENON"]).resolve())
LONG_TESTS = os.environ.get("TENON_LONG_TESTS") == "1"
# Only a test that has already failed waits this long.
PATIENCE_SECONDS = 120


def wait_until(condition, what):
    """Returns the first true value of `condition`."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(0.005)
    return value


class Process:
    def __init__(self, command, files, cwd, env):
        """Its standard output and error go to `files` with the suffixes .out and .log."""
        self.command = [str(word) for word in command]
        self._out, self._log = files.with_suffix(".out"), files.with_suffix(".log")
        with self._out.open("w") as out, self._log.open("w") as log:
            self._child = subprocess.Popen(
                self.command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=out, stderr=log
            )
        self.pid = self._child.pid
        self.proc = Path("/proc", str(self.pid))

    @property
    def out(self):
        return self._out.read_text()

    @property
    def log(self):
        return self._log.read_text(errors="replace")

    def is_alive(self):
        return self._child.poll() is None

    def wait(self):
        """Returns the exit status, or minus the signal."""
        wait_until(lambda: not self.is_alive(), f"the end of {self.command}")
        return self._child.returncode

    def wait_for(self, text, times=1):
        wait_until(lambda: not self.is_alive() or self.log.count(text) >= times, repr(text))
        assert self.log.count(text) >= times, f"{self.command} ended without saying {text!r}"

    def fired(self, *points):
        return sum(self.log.count(f"failpoint {point} fired") for point in points)

    def wait_until_killed_at(self, point):
        assert self.wait() == -signal.SIGKILL
        assert f"failpoint {point.partition('=')[0]} fired: kill" in self.log

    def wait_until_paused(self):
        def is_paused():
            with suppress(FileNotFoundError, ProcessLookupError):
                threads = (self.proc / "task").iterdir()
                return all("\nState:\tT" in (each / "status").read_text() for each in threads)
            assert self.is_alive(), f"{self.command} ended without pausing"
            return False

        wait_until(is_paused, f"a pause of {self.command}")

    def send(self, number):
        self._child.send_signal(number)

    def resume(self):
        self.send(signal.SIGCONT)

    def kill(self):
        self._child.kill()
        self._child.wait()

    def files_under(self, folder):
        """Links to the files that it has open there, which reach even those without a name."""
        links = []
        for link in (self.proc / "fd").iterdir():
            with suppress(FileNotFoundError):
                if link.readlink().is_relative_to(folder):
                    links.append(link)
        return links
