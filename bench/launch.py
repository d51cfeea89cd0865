"""Runs a command, and writes its seconds, CPU seconds and peak bytes: launch.py FILE COMMAND...

Linux starts a child's peak RSS at the size of the process that forked it. So the benchmark, which
is large, starts commands through this process, which is a few MiB.
"""

import os
import sys
import time

start = time.perf_counter()
child = os.fork()
if child == 0:
    os.execv(sys.argv[2], sys.argv[2:])
_, status, usage = os.wait4(child, 0)
seconds = time.perf_counter() - start
with open(sys.argv[1], "w") as file:  # noqa: PTH123 - pathlib would add to the size.
    print(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, file=file)
sys.exit(os.waitstatus_to_exitcode(status))
