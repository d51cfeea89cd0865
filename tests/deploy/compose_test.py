"""Runs deploy/compose.yaml on a Docker engine."""

import json
import os
import shutil
import subprocess

from support import (
    GID,
    ROOT,
    UID,
    DeployTest,
    free_ports,
    give_to_user,
    http_status,
    run,
    wait_for,
)

ORDERS = 3_000_000
CUSTOMERS = 1_000_000
FILES = [ROOT / "deploy/compose.yaml", ROOT / "tests/deploy/compose.override.yaml"]


def customer_of(order):
    """One in eleven is not among the customers."""
    return order * 7919 % (CUSTOMERS * 11 // 10)


class ComposeTest(DeployTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.port, cls.http_port = free_ports(2)
        cls.address = f"127.0.0.1:{cls.port}"
        cls.environment |= {
            "COMPOSE_PROJECT_NAME": cls.name,
            "COMPOSE_FILE": ":".join(map(str, FILES)),
            "TENON_IMAGE": cls.name,
            "TENON_BASE": os.environ["TENON_BASE"],
            "TENON_PORT": str(cls.port),
            "TENON_HTTP_PORT": str(cls.http_port),
        }

    def setUp(self):
        self.remove_image_later()

    @staticmethod
    def plain_compose():
        plugin = subprocess.run(["docker", "compose", "version"], capture_output=True, check=False)
        return ["docker-compose"] if plugin.returncode else ["docker", "compose"]

    def compose(self, *arguments):
        return run(*self.program, *arguments, env=self.environment)

    def client(self, *arguments):
        command = [self.tenon, *arguments, "--cluster", self.address]
        return run(*command, cwd=self.data, env=self.environment, timeout=300)

    def containers(self, service):
        return json.loads(run("docker", "inspect", *self.compose("ps", "-q", service).split()))

    def bring_up(self, workers):
        self.addCleanup(self.compose, "down", "--volumes", "--timeout=5")
        self.compose("up", "-d", "--scale", f"worker={workers}")

        def is_healthy():
            containers = self.containers("coordinator") + self.containers("worker")
            states = [container["State"]["Health"]["Status"] for container in containers]
            return states == ["healthy"] * (workers + 1)

        wait_for("healthy containers", is_healthy)

    def test_named_volumes(self):
        self.program = self.plain_compose()
        self.compose("build", "--force-rm")
        self.bring_up(workers=1)
        script = """printf 'k,v\\n1,x\\n' >a.csv
            tenon join a.csv a.csv --on k -o out.csv --cluster 127.0.0.1:7070
            cat out.csv; id -u"""
        output = self.compose("exec", "-T", "coordinator", "sh", "-c", script)
        self.assertEqual(output, "k,v,v_right\n1,x,x\n10001\n")

    def test_users_folders(self):
        self.data, config = self.folder / "data", self.folder / "config"
        shutil.copytree(ROOT / "examples", self.data)
        config.mkdir(mode=0o700)
        give_to_user(self.data)
        give_to_user(config)
        self.program = [ROOT / "deploy/compose"]
        self.environment = self.environment | {
            "TENON_USER": f"{UID}:{GID}",
            "TENON_DATA": str(self.data),
            "TENON_CONFIG": str(config),
        }
        self.bring_up(workers=3)
        wait_for("3 workers", lambda: len(json.loads(self.client("workers", "--json"))) == 3)
        self.check_ports((config / "token").read_text().strip())
        self.check_examples(self.run_example)
        self.check_join_outlives_faults()
        owners = {(path.stat().st_uid, path.stat().st_gid) for path in self.data.rglob("*")}
        self.assertEqual(owners, {(UID, GID)})

    def check_ports(self, token):
        hosts = {
            binding["HostIp"]
            for container in self.containers("coordinator") + self.containers("worker")
            for bindings in container["NetworkSettings"]["Ports"].values()
            for binding in bindings or []
        }
        self.assertEqual(hosts, {"127.0.0.1"})
        self.assertEqual(http_status(self.http_port, "/healthz"), 200)
        self.assertEqual(http_status(self.http_port, "/metrics"), 401)
        self.assertEqual(http_status(self.http_port, "/metrics", token=token), 200)

    def run_example(self, example):
        folder = self.data / example.name
        options = ["--cluster", self.address, "-o", "../out.txt", "--overwrite"]
        run("./command.sh", *options, cwd=folder, env=self.environment)
        return (self.data / "out.txt").read_text()

    def check_join_outlives_faults(self):
        with (self.data / "orders.csv").open("w") as file:
            file.write("id,customer,note\n")
            file.writelines(f'{n},{customer_of(n)},"order {n}, by post"\n' for n in range(ORDERS))
        with (self.data / "customers.csv").open("w") as file:
            file.write("customer,name\n")
            file.writelines(f"{n},customer number {n}\n" for n in range(CUSTOMERS))
        give_to_user(self.data)
        job = self.client(
            *("join", "orders.csv", "customers.csv", "--on=customer", "--how=left", "-o", "big/"),
            *("--strategy=shuffle", "--partitions=256", "--split-size=4MiB", "--detach"),
        ).strip()

        def status():
            return json.loads(self.client("status", job, "--json"))

        def reducers_done():
            now = status()
            self.assertEqual(now["state"], "running", now)
            return now["stages"][-1]["done"]

        wait_for("the first reducers", reducers_done)
        run("docker", "kill", self.containers("worker")[0]["Id"])
        done = reducers_done()
        wait_for("the other workers to go on", lambda: reducers_done() > done + 20)
        coordinator = self.containers("coordinator")[0]["Id"]
        run("docker", "kill", coordinator)
        self.assertFalse((self.data / "big/_SUCCESS").exists())
        run("docker", "start", coordinator)
        self.client("wait", job)

        report = status()["report"]
        self.assertEqual((report["strategy"], report["output"]["rows"]), ("shuffle", ORDERS))
        self.assertEqual(len(json.loads(self.client("workers", "--json"))), 2)
        self.check_rows(self.data / "big")

    def check_rows(self, folder):
        seen = []
        for part in json.loads((folder / "_SUCCESS").read_text())["parts"]:
            header, *rows = (folder / part["name"]).read_text().splitlines()
            self.assertEqual(header, "id,customer,note,name")
            for row in rows:
                order = int(row.partition(",")[0])
                customer = customer_of(order)
                name = f"customer number {customer}" if customer < CUSTOMERS else ""
                self.assertEqual(row, f'{order},{customer},"order {order}, by post",{name}')
                seen.append(order)
        self.assertTrue(sorted(seen) == list(range(ORDERS)), "rows are missing or repeated")
