"""Tokens, TLS and roots, as a user meets them. tests/rpc calls each method of each service."""

import stat
import unittest

from tables import Job

from cluster import Cluster

OUTSIDE = "is outside what jobs may read and write"
SECRET = "k,secret\n1,hush\n"


class Credentials(unittest.TestCase):
    def test_wrong_token(self):
        with Cluster() as cluster:
            cluster.start("")
            env = {"TENON_TOKEN": "not-the-token"}
            refused = [cluster.submit(env=env), cluster.spawn_worker(env=env)]
            refused += [cluster.client(command, env=env) for command in ("jobs", "workers")]
            refused += [cluster.client(name, "1", env=env) for name in ("status", "wait", "cancel")]
            for process in refused:
                cluster.expect_error(process, "the token is missing or wrong")
                self.assertNotIn("not-the-token", process.log + cluster.coordinator.log)
            self.assertEqual((cluster.ask("jobs"), len(cluster.ask("workers"))), ([], 1))

    def test_missing_token_and_mismatched_tls(self):
        with Cluster() as cluster:
            cluster.security = ["--mutual-tls"]
            cluster.start("", "")
            other = cluster.folder / "other"
            self.assertEqual(cluster.spawn("init", other).wait(), 0)
            jobs = ["jobs", "--cluster", cluster.address]
            foreign = ["--tls-cert", other / "cert.pem", "--tls-key", other / "key.pem"]
            tokenless = cluster.spawn(*jobs, "--token-file", other / "none")
            mismatched = [
                cluster.spawn(*jobs),
                cluster.spawn(*jobs, "--no-tls"),
                cluster.spawn(*jobs, "--mutual-tls", "--tls-ca", other / "cert.pem"),
                cluster.spawn(
                    *jobs, "--mutual-tls", "--tls-ca", cluster.config / "cert.pem", *foreign
                ),
            ]
            cluster.expect_error(tokenless, "TENON_TOKEN")
            for client in mismatched:
                cluster.expect_error(client, "(?s)cannot reach .*same certificate or --no-tls")

    def test_without_tls_the_token_is_still_needed(self):
        with Cluster() as cluster:
            cluster.security = ["--no-tls"]
            cluster.start("", "")
            self.assertEqual([file.name for file in cluster.config.iterdir()], ["token"])
            cluster.expect_error(cluster.client("jobs", env={"TENON_TOKEN": "x"}), "token")

    def test_secrets_and_state_are_private(self):
        with Cluster() as cluster:
            cluster.start("")
            secrets = [cluster.config / "token", cluster.config / "key.pem"]
            for path in (*secrets, cluster.config, cluster.state, *cluster.state.glob("journal*")):
                self.assertEqual(stat.S_IMODE(path.stat().st_mode) & 0o077, 0, path)


class Roots(unittest.TestCase):
    def expect_refusal(self, cluster, left, output, pattern=OUTSIDE, *options):
        client = cluster.client("join", left, "right.csv", "--on", "k", "-o", output, *options)
        cluster.expect_error(client, pattern)
        self.assertNotRegex(client.log + client.out, "hush|\\bsecret\\b(?!\\.csv)")

    def test_paths_that_lead_outside(self):
        with Cluster() as cluster:
            cluster.start("")
            # Its name starts with the root's.
            outside = cluster.folder / "data-private"
            outside.mkdir()
            (outside / "secret.csv").write_text(SECRET)
            (cluster.root / "door").symlink_to(outside)
            (cluster.root / "links").mkdir()
            (cluster.root / "links/in.csv").symlink_to(outside / "secret.csv")
            (cluster.root / "dangling.csv").symlink_to(outside / "new.csv")
            encoded = f"file://{cluster.root}/%2e%2e/data-private"
            for way in (outside, "../data-private", "door", f"file://{outside}", encoded):
                with self.subTest(way):
                    for name in ("secret.csv", "missing.csv", "*.csv", ""):
                        self.expect_refusal(cluster, f"{way}/{name}", "out/")
                    for name in ("new.csv", "secret.csv", "new/", "deep/er/"):
                        self.expect_refusal(
                            cluster, "left.csv", f"{way}/{name}", OUTSIDE, "--overwrite"
                        )
            for left in (
                "links/in.csv",
                "links/",
                "links/*.csv",
                "d*/secret.csv",
                "../*/secret.csv",
            ):
                with self.subTest(left):
                    self.expect_refusal(cluster, left, "out/")
            self.expect_refusal(cluster, "door/secret.csv", "out/", OUTSIDE, "--explain")
            self.expect_refusal(cluster, "left.csv", "dangling.csv")
            self.assertEqual(
                {file.name: file.read_text() for file in outside.iterdir()}, {"secret.csv": SECRET}
            )
            self.assertEqual(cluster.ask("jobs"), [])

    def test_options_in_a_uri_reach_nothing(self):
        with Cluster() as cluster:
            cluster.start("")
            bait = cluster.proxy(cluster.reserve_port())
            uri = f"s3://bucket/a.csv?endpoint_override={bait.address}&scheme=http&region=none"
            self.expect_refusal(cluster, uri, "out/", "s3://")
            self.expect_refusal(cluster, "left.csv", uri, "s3://")
            self.assertEqual(bait.connections, 0)

    def test_links_swapped_in_after_planning(self):
        for name, cause in (("left.csv", OUTSIDE), ("out", "became something else")):
            with self.subTest(name), Cluster() as cluster:
                cluster.start()
                outside = cluster.folder / "outside"
                outside.mkdir()
                client = cluster.submit()
                cluster.coordinator.wait_for("submitted")
                if name == "left.csv":
                    (cluster.root / name).rename(outside / name)
                (cluster.root / name).symlink_to(outside / name)
                before = list(outside.iterdir())
                cluster.start_worker()
                cluster.expect_failure(client, cause)
                self.assertEqual(list(outside.iterdir()), before)
                (cluster.root / name).unlink()

    def test_secrets_state_and_scratch_inside_a_root(self):
        with Cluster() as cluster:
            cluster.state, cluster.config = cluster.root / "state", cluster.root / "config"
            cluster.env["TENON_CONFIG"] = str(cluster.config)
            cluster.start()
            (cluster.root / "spill").mkdir()
            (cluster.root / "spill/secret.csv").write_text(SECRET)
            cluster.start_worker(scratch=cluster.root / "spill")
            (cluster.root / "alias").symlink_to("config")
            for path in ("config/token", "config/key.pem", "alias/token", "state/journal.sqlite"):
                with self.subTest(path):
                    self.expect_refusal(cluster, path, "out/")
                    self.expect_refusal(cluster, "left.csv", path, OUTSIDE, "--overwrite")
            self.expect_refusal(cluster, "*/token", "out/")
            self.expect_refusal(cluster, "c*/token", "out/", r"c\*/token")
            self.expect_refusal(cluster, "left.csv", "state/new/")
            self.expect_refusal(cluster, "spill/secret.csv", "out/")
            cluster.expect_error(cluster.submit(Job(output="spill/out/")), OUTSIDE)

    def test_home_is_no_default_root(self):
        with Cluster() as cluster:
            server = cluster.spawn("coordinator", "--listen", cluster.address, cwd=cluster.folder)
            self.assertEqual(server.wait(), 2)
            self.assertIn("name it with --root", server.log)


if __name__ == "__main__":
    unittest.main()
