"""What the deployment tests share. `./dev test-deploy` sets the variables that they read."""

import contextlib
import http.client
import os
import secrets
import shutil
import socket
import ssl
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = Path(os.environ["TENON_PACKAGE"])
EXAMPLES = sorted(script.parent for script in ROOT.glob("examples/*/command.sh"))
BUILD_VARIABLES = ("TENON_CACHE", "TENON_TOOLCHAIN", "XDG_CACHE_HOME")
# Root's tests use another user, since root would hide mistakes in permissions.
UID, GID = (os.getuid(), os.getgid()) if os.getuid() else (4242, 4242)


def run(*command, **options):
    """Returns the standard output of a command that must succeed."""
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    if done.returncode:
        raise AssertionError(f"{command} gave {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def wait_for(what, condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(0.2)
    return result


def free_ports(count):
    with contextlib.ExitStack() as stack:
        servers = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [server.getsockname()[1] for server in servers]


def http_status(port, path, tls=False, token=None):
    """None if nothing answers on loopback. Like a kubelet, it does not check the certificate."""
    if tls:
        context = ssl._create_unverified_context()
        connection = http.client.HTTPSConnection("127.0.0.1", port, timeout=10, context=context)
    else:
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=10)
    with contextlib.closing(connection), contextlib.suppress(OSError):
        connection.request(
            "GET", path, headers={"Authorization": f"Bearer {token}"} if token else {}
        )
        return connection.getresponse().status
    return None


def give_to_user(folder):
    for path in (folder, *folder.rglob("*")):
        os.chown(path, UID, GID)


def build_cpp_example(prefix, folder):
    """Builds a copy of it as a user would: with the machine's compiler, and no toolchain."""
    shutil.copytree(ROOT / "examples/clients/cpp", folder)
    options = {"cwd": folder, "env": {"PATH": "/usr/bin:/bin"}}
    cmake, ninja = shutil.which("cmake"), shutil.which("ninja")
    settings = [f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_MAKE_PROGRAM={ninja}"]
    run(cmake, "-GNinja", "-Bbuild", *settings, **options)
    run(cmake, "--build", "build", **options)
    return folder / "build/submit"


class DeployTest(unittest.TestCase):
    """Unpacks the package in a folder of its own. All that a class makes goes when it ends."""

    @classmethod
    def setUpClass(cls):
        cls.name = f"tenon-test-{secrets.token_hex(4)}"
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix=cls.name)))
        cls.folder.chmod(0o755)
        cls.prefix = cls.folder / "un packed"
        cls.prefix.mkdir()
        run("tar", "-xf", PACKAGE, "-C", cls.prefix, "--strip-components=1")
        cls.tenon = cls.prefix / "bin/tenon"
        cls.environment = {
            name: value
            for name, value in os.environ.items()
            if name in BUILD_VARIABLES or not name.startswith(("TENON_", "XDG_", "COMPOSE_"))
        }
        cls.environment["PATH"] = f"{cls.tenon.parent}:{os.environ['PATH']}"

    @classmethod
    def start(cls, *command, **options):
        log = cls.enterClassContext((cls.folder / f"{Path(command[0]).name}.log").open("a"))
        process = cls.enterClassContext(
            subprocess.Popen(command, stdout=log, stderr=log, **options)
        )
        cls.addClassCleanup(process.terminate)

    def remove_image_later(self):
        """Removes the image called `name`, and its build's first stage, which has no name."""

        def unnamed():
            label = "--filter=label=tenon.stage=unpacked"
            return set(run("docker", "images", "-q", "--filter=dangling=true", label).split())

        def remove(earlier):
            images = [self.name, *(unnamed() - earlier)]
            subprocess.run(["docker", "rmi", *images], stdout=subprocess.DEVNULL, check=False)

        self.addCleanup(remove, unnamed())

    def check_examples(self, output_of):
        self.assertGreaterEqual(len(EXAMPLES), 5)
        for example in EXAMPLES:
            with self.subTest(example.name):
                self.assertEqual(output_of(example), (example / "expected.txt").read_text())
