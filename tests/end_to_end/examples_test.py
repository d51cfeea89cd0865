"""Each job in examples/ gives its expected.txt, by either strategy, here or on a cluster."""

import itertools
import os
import shutil
import unittest
from pathlib import Path

from process import TENON

from cluster import Cluster

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


class Examples(unittest.TestCase):
    def test_each(self):
        names = sorted(command.parent.name for command in EXAMPLES.glob("*/command.sh"))
        self.assertTrue(names)
        with Cluster() as cluster:
            cluster.env["PATH"] = f"{Path(TENON).parent}{os.pathsep}{os.environ['PATH']}"
            cluster.start("", "", "")
            for name in names:
                with self.subTest(name):
                    self.check(cluster, shutil.copytree(EXAMPLES / name, cluster.root / name))

    def check(self, cluster, folder):
        def run(*options):
            client = cluster.spawn("command.sh", *options, cwd=folder, program="sh")
            self.assertEqual(client.wait(), 0, client.log)
            return client.out

        expected = (folder / "expected.txt").read_text()
        self.assertEqual(run(), expected)
        arrange = list if "--sort" in (folder / "command.sh").read_text() else sorted
        places = ([], ["--cluster", cluster.address])
        for strategy, place in itertools.product(("shuffle", "broadcast"), places):
            # Splits this small give every worker a share.
            run("--strategy", strategy, *place, "--split-size", 16, "-o", "rows.txt")
            rows = (folder / "rows.txt").read_text()
            self.assertEqual(arrange(rows.splitlines()), arrange(expected.splitlines()))
            (folder / "rows.txt").unlink()


if __name__ == "__main__":
    unittest.main()
