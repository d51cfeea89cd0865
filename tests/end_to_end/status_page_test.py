"""The status page, /metrics and health checks. TENON_SCREENSHOTS names a folder for pictures."""

import os
import re
import ssl
import unittest
import urllib.error
import urllib.request
from pathlib import Path

from browser import CHROMIUM, Browser
from process import wait_until
from tables import SHUFFLE

from cluster import Cluster

HTTP = "--http=127.0.0.1:0"
MARKUP = "<img src=x onerror=alert(1)>"


def url_of(server):
    server.wait_for("serving http")
    return re.search(r"serving (\S+)", server.log)[1]


def token_of(cluster):
    return (cluster.config / "token").read_text().strip()


def get(url, token=None, context=None):
    """Returns the status and the body."""
    handlers = [urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context)]
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    request = urllib.request.Request(url, headers=headers)
    try:
        with urllib.request.build_opener(*handlers).open(request, timeout=60) as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as error:
        with error:
            return error.code, error.read().decode()


def metrics_of(server, token):
    lines = get(url_of(server) + "metrics", token)[1].splitlines()
    return {line.split()[0]: int(line.split()[1]) for line in lines if not line.startswith("#")}


class EndpointsTest(unittest.TestCase):
    def test_all_but_health_needs_the_token(self):
        with Cluster() as cluster:
            url = url_of(cluster.start_coordinator(HTTP))
            worker = url_of(cluster.start_worker(HTTP))
            pages = ["", "page.js", "page.css", "api/overview", "metrics"]
            for page in [url + page for page in pages] + [worker + "metrics"]:
                tokens = (None, "wrong", token_of(cluster))
                self.assertEqual([get(page, token)[0] for token in tokens], [401, 401, 200], page)
            self.assertEqual(get(url + "api/job?id=none")[0], 401)
            self.assertEqual(get(url + "api/job?id=none", token_of(cluster))[0], 404)
            for page in (url + "healthz", worker + "healthz", worker + "readyz"):
                self.assertEqual(get(page), (200, "ok\n"))

    def test_metrics_count_what_a_job_did(self):
        with Cluster() as cluster:
            coordinator, worker = cluster.start_coordinator(HTTP), cluster.start_worker(HTTP)
            report = cluster.expect_exact(cluster.submit())
            metrics = metrics_of(coordinator, token_of(cluster))
            expected = {
                'tenon_jobs{state="succeeded"}': 1,
                "tenon_workers": 1,
                'tenon_attempts_total{outcome="done"}': report["tasks"],
                "tenon_output_rows_total": report["output"]["rows"],
                "tenon_shuffle_bytes_total": report["shuffle_bytes"],
            }
            self.assertEqual({name: metrics[name] for name in expected}, expected)
            done = 'tenon_worker_attempts_total{outcome="done"}'
            self.assertEqual(metrics_of(worker, token_of(cluster))[done], report["tasks"])

    def test_a_worker_without_a_coordinator_is_healthy_but_not_ready(self):
        with Cluster() as cluster:
            coordinator, worker = cluster.start_coordinator(), cluster.start_worker(HTTP)
            self.assertEqual(cluster.spawn("health", cluster.address).wait(), 0)
            coordinator.kill()
            wait_until(lambda: get(url_of(worker) + "readyz")[0] == 503, "the worker to notice")
            self.assertEqual(cluster.spawn("health", worker.address).wait(), 0)
            cluster.expect_error(cluster.spawn("health", cluster.address), "not serving")
            cluster.start_coordinator()

    def test_off_loopback_it_uses_tls(self):
        with Cluster() as cluster:
            url = url_of(cluster.start_coordinator("--http=0.0.0.0:0"))
            self.assertTrue(url.startswith("https://"), url)
            context = ssl.create_default_context(cafile=cluster.config / "cert.pem")
            context.check_hostname = False
            page = url.replace("0.0.0.0", "127.0.0.1") + "metrics"
            self.assertEqual(get(page, token_of(cluster), context)[0], 200)


@unittest.skipUnless(CHROMIUM, "Chromium is not installed")
class PageTest(unittest.TestCase):
    def open_page(self, cluster, browser):
        url = url_of(cluster.coordinator)
        browser.call("Page.navigate", url=url.replace("://", f"://me:{token_of(cluster)}@"))
        wait_until(lambda: "Workers:" in browser.text(), "the page")

    def check_page(self, browser, picture):
        methods = [event["method"] for event in browser.events]
        self.assertNotIn("Runtime.exceptionThrown", methods)
        for event in browser.events:
            if event["method"] == "Network.requestWillBeSent":
                self.assertRegex(event["params"]["request"]["url"], r"^http://(\S+@)?127\.0\.0\.1:")
        if folder := os.environ.get("TENON_SCREENSHOTS"):
            browser.save_screenshot(Path(folder, picture))

    def test_it_follows_a_job_through_a_lost_worker_and_a_straggler(self):
        with Cluster(straggler=0.3) as cluster, Browser(cluster.folder / "profile") as browser:
            cluster.start_coordinator(HTTP)
            slow = "scan=sleep:60,reduce.start=sleep:60"
            first = cluster.start_worker(fail=f"{slow},scan=hang@4")
            second = cluster.start_worker(fail=f"{slow},scan=kill@3")
            cluster.start_worker(fail=slow)
            self.open_page(cluster, browser)
            client = cluster.submit(SHUFFLE)
            wait_until(lambda: browser.count(".lane .is-running"), "a running task")
            self.assertIn("Running jobs: 1", browser.text())
            self.check_page(browser, "running.png")

            report = cluster.expect_exact(client)
            second.wait_until_killed_at("scan")
            wait_until(
                lambda: f"Wrote {report['output']['rows']:,} rows" in browser.text(), "the end"
            )
            for look in ("is-lost", "is-retry", "is-backup", "is-cancelled"):
                self.assertGreater(browser.count(f".lane .{look}"), 0, look)
            self.assertGreater(browser.count(".histogram span"), 1)
            self.assertIn(f"{report['left']['matched']:,}", browser.text())
            self.assertRegex(browser.text(), rf"(?s){first.address}\s+ready.* of 512.0 MiB")
            self.check_page(browser, "done.png")

    def test_paths_and_errors_stay_text(self):
        with Cluster() as cluster, Browser(cluster.folder / "profile") as browser:
            cluster.start_coordinator(HTTP)
            cluster.start_worker()
            (cluster.root / MARKUP).write_text(f"k,v\n1,a\n2,b\n3,c\n4,{MARKUP},surplus\n")
            client = cluster.client("join", MARKUP, "right.csv", "--on", "k", "-o", "out/")
            cluster.expect_error(client, "3 fields")
            self.open_page(cluster, browser)
            self.assertIn(f"{MARKUP} + right.csv", browser.text())
            self.assertIn(f"4,{MARKUP},surplus", browser.text())
            self.assertEqual(browser.count("img"), 0)
            self.check_page(browser, "failed.png")


if __name__ == "__main__":
    unittest.main()
