"""Gives the manifests to a real API server, then runs the containers that it stored in Docker.

There is no kubelet, so nothing here schedules a pod or provisions a volume.
"""

import json
import os
import secrets
import shutil

from support import (
    GID,
    PACKAGE,
    ROOT,
    UID,
    DeployTest,
    free_ports,
    give_to_user,
    http_status,
    run,
    wait_for,
)


class KubernetesTest(DeployTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.start_api_server()
        cls.manifests = shutil.copytree(
            ROOT / "deploy/kubernetes", cls.folder / "manifests", ignore=lambda *_: ["secrets"]
        )
        run(cls.tenon, "init", cls.manifests / "secrets")
        cls.kubectl("apply", "--validate=strict", "-k", cls.manifests)

    @classmethod
    def start_api_server(cls):
        cls.port, client_port, peer_port = free_ports(3)
        etcd, peer = f"http://127.0.0.1:{client_port}", f"http://127.0.0.1:{peer_port}"
        cls.start(
            *("etcd", f"--data-dir={cls.folder}/etcd", f"--initial-cluster=default={peer}"),
            *(f"--listen-client-urls={etcd}", f"--advertise-client-urls={etcd}"),
            *(f"--listen-peer-urls={peer}", f"--initial-advertise-peer-urls={peer}"),
        )
        cls.token = secrets.token_hex()
        (cls.folder / "tokens").write_text(f"{cls.token},admin,admin,system:masters\n")
        key = cls.folder / "accounts.pem"
        run("openssl", "genrsa", "-out", key)
        cls.start(
            *("kube-apiserver", f"--etcd-servers={etcd}", f"--cert-dir={cls.folder}"),
            *("--bind-address=127.0.0.1", f"--secure-port={cls.port}"),
            *("--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none"),
            *(f"--token-auth-file={cls.folder}/tokens", "--authorization-mode=RBAC"),
            *("--service-account-issuer=test", f"--service-account-key-file={key}"),
            f"--service-account-signing-key-file={key}",
        )
        wait_for("the API server", lambda: http_status(cls.port, "/readyz", True, cls.token) == 200)

    @classmethod
    def kubectl(cls, *arguments, **options):
        return run(
            *("kubectl", f"--server=https://127.0.0.1:{cls.port}", f"--token={cls.token}"),
            *(f"--certificate-authority={cls.folder}/apiserver.crt", "--namespace=tenon"),
            *("--warnings-as-errors", *arguments),
            env={"PATH": os.environ["PATH"], "HOME": str(cls.folder)},
            **options,
        )

    def get(self, name):
        return json.loads(self.kubectl("get", name, "-o=json"))

    def pods(self):
        """The coordinator's and a worker's, as their controllers would make them."""
        for name in ("statefulset/coordinator", "deployment/worker"):
            spec = self.get(name)["spec"]
            pod = spec["template"] | {"apiVersion": "v1", "kind": "Pod"}
            pod["metadata"]["name"] = name.partition("/")[2]
            for claim in spec.get("volumeClaimTemplates", []):
                volume = claim["metadata"]["name"]
                pod["spec"]["volumes"].append(
                    {"name": volume, "persistentVolumeClaim": {"claimName": volume}}
                )
            yield pod

    def test_restricted_namespace_admits_the_pods(self):
        self.kubectl("create", "serviceaccount", "default")
        for pod in self.pods():
            self.kubectl("create", "--dry-run=server", "-f-", input=json.dumps(pod))
            pod["spec"]["securityContext"]["runAsUser"] = 0
            with self.assertRaisesRegex(AssertionError, "violates PodSecurity"):
                self.kubectl("create", "--dry-run=server", "-f-", input=json.dumps(pod))

    def test_names_lead_somewhere(self):
        coordinator, worker = self.pods()
        selector = self.get("service/coordinator")["spec"]["selector"].items()
        self.assertTrue(selector <= coordinator["metadata"]["labels"].items())
        self.assertFalse(selector <= worker["metadata"]["labels"].items())
        for pod in (coordinator, worker):
            volumes = {volume["name"]: volume for volume in pod["spec"]["volumes"]}
            secret = self.get(f"secret/{volumes['credentials']['secret']['secretName']}")
            self.assertEqual(set(secret["data"]), {"token", "cert.pem", "key.pem"})
            claim = self.get(f"pvc/{volumes['data']['persistentVolumeClaim']['claimName']}")
            self.assertEqual(claim["spec"]["accessModes"], ["ReadWriteMany"])

    def start_in_docker(self, pod):
        """Returns the container's name once all of its probes pass."""
        (container,) = pod["spec"]["containers"]
        role = container["name"]
        name, (port,) = f"{self.name}-{role}", free_ports(1)
        limits = container["resources"]["limits"]
        flags = [f"--memory={limits['memory'].removesuffix('i')}", f"--cpus={limits.get('cpu', 0)}"]
        for mount in container["volumeMounts"]:
            folder = self.manifests / mount["name"].replace("credentials", "secrets")
            folder.mkdir(exist_ok=True)
            give_to_user(folder)
            flags.append(
                f"-v={folder}:{mount['mountPath']}:{'ro' if mount.get('readOnly') else 'rw'}"
            )
        ports = {entry["name"]: entry["containerPort"] for entry in container["ports"]}
        run(
            *("docker", "run", "-d", f"--name={name}", f"--user={UID}:{GID}", "--read-only"),
            *(f"--network={self.name}", f"--network-alias={role}", "--dns=127.0.0.1"),
            *("--cap-drop=ALL", f"--publish=127.0.0.1:{port}:{ports['https']}", *flags, self.name),
            *(argument.replace("$(POD_IP)", role) for argument in container["args"]),
        )
        self.addCleanup(run, "docker", "rm", "--force", name)
        probes = [value["httpGet"] for key, value in container.items() if key.endswith("Probe")]
        self.assertEqual(
            {(probe["port"], probe["scheme"]) for probe in probes}, {("https", "HTTPS")}
        )
        wait_for(
            f"the probes of the {role}",
            lambda: all(http_status(port, probe["path"], tls=True) == 200 for probe in probes),
        )
        return name

    def test_containers_make_a_cluster(self):
        self.remove_image_later()
        run(
            *("docker", "build", "--force-rm", f"--build-arg=BASE={os.environ['TENON_BASE']}"),
            *("-t", self.name, "-f", ROOT / "deploy/Dockerfile", PACKAGE.parent),
        )
        run("docker", "network", "create", self.name)
        self.addCleanup(run, "docker", "network", "rm", self.name)
        coordinator, worker = map(self.start_in_docker, self.pods())

        def tenon(*arguments):
            return run(
                "docker", "exec", coordinator, "tenon", *arguments, "--cluster=127.0.0.1:7070"
            )

        (self.manifests / "data/a.csv").write_text("k,v\n1,x\n")
        tenon("join", "a.csv", "a.csv", "--on=k", "--strategy=shuffle", "-o", "out.csv")
        self.assertEqual((self.manifests / "data/out.csv").read_text(), "k,v,v_right\n1,x,x\n")
        (status,) = json.loads(tenon("workers", "--json"))
        self.assertLessEqual(status["memory_limit_bytes"], 3 << 30)
        run("docker", "stop", "--time=30", worker)
        self.assertEqual(run("docker", "inspect", "-f", "{{.State.ExitCode}}", worker), "0\n")
