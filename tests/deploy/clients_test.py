"""Runs the programs in examples/clients against a cluster started from the package."""

import subprocess
import sys

from support import ROOT, DeployTest, build_cpp_example, free_ports, run, wait_for

CLIENTS = ROOT / "examples/clients"


class ClientsTest(DeployTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.data = cls.folder / "data"
        cls.data.mkdir()
        (cls.data / "orders.csv").write_text("id,pid\n1,07\n2,8\n3,7\n")
        (cls.data / "products.csv").write_text("pid,name\n07,saw\n8,plane\n")
        cls.environment |= {"HOME": str(cls.folder / "home"), "no_proxy": "127.0.0.1"}
        cls.options = {"cwd": cls.data, "env": cls.environment}
        cls.address = f"127.0.0.1:{free_ports(1)[0]}"
        cls.start(cls.tenon, "cluster", "--listen", cls.address, **cls.options)
        ask = [cls.tenon, "workers", "--cluster", cls.address]
        wait_for(
            "a worker",
            lambda: (
                b"ready"
                in subprocess.run(ask, capture_output=True, check=False, **cls.options).stdout
            ),
        )

    def check_client(self, *program):
        def command(left, key, output):
            return [*program, self.address, left, "products.csv", key, output]

        output = f"{self._testMethodName}.csv"
        self.assertIn("2 rows\n", run(*command("orders.csv", "pid", output), **self.options))
        self.assertEqual((self.data / output).read_text(), "id,pid,name\n1,07,saw\n2,8,plane\n")

        # The first is refused when it is submitted, and the second fails while it runs.
        (self.data / "ragged.csv").write_text("id,pid\n" + "1,8\n" * 500_000 + "2,8,extra\n")
        for left, key, error in (
            ("orders.csv", "nothing", "nothing"),
            ("ragged.csv", "pid", "ragged.csv:500002"),
        ):
            done = subprocess.run(
                command(left, key, "no.csv"),
                capture_output=True,
                text=True,
                check=False,
                **self.options,
            )
            self.assertNotEqual(done.returncode, 0)
            self.assertIn(error, done.stderr)

    def test_cpp(self):
        self.check_client(build_cpp_example(self.prefix, self.folder / "cpp"))

    def test_python(self):
        protos, stubs = self.prefix / "share/tenon/proto", self.folder / "stubs"
        stubs.mkdir()
        flags = [f"-I{protos}", f"--python_out={stubs}", f"--grpc_python_out={stubs}"]
        run(sys.executable, "-m", "grpc_tools.protoc", *flags, *protos.rglob("*.proto"))
        self.check_client(
            "env", f"PYTHONPATH={stubs}", sys.executable, CLIENTS / "python/submit.py"
        )

    def test_grpcurl(self):
        self.check_client(CLIENTS / "grpcurl/submit.sh")
