"""The manifests: a real API server judges them, and their commands run as local processes."""

import json
import os
import re
import shlex
import shutil
import socket
import subprocess

import pytest
import tomli_w
import yaml
from numba.core.caching import UserProvidedCacheLocator

from langvar import job
from tests.operations import servers, study
from tests.operations.node import Node, get
from tests.operations.servers import PATIENCE, ROOT, Process, program, wait_for

SMALL_KERNEL = "gather._look_up"


@pytest.fixture
def manifests(tmp_path):
    """A copy of the manifests, with the secrets that the guide has the user make."""
    folder = tmp_path / "manifests"
    shutil.copytree(ROOT / "deploy/kubernetes", folder, ignore=shutil.ignore_patterns("secrets"))
    servers.make_certificates(folder / "secrets")
    aws = [f"{name}={value}\n" for name, value in os.environ.items() if name.startswith("AWS_")]
    (folder / "secrets/s3.env").write_text("".join(aws))
    return folder


def kubectl(config, *arguments):
    command = [program("kubectl"), f"--kubeconfig={config}", f"--cache-dir={config}.cache"]
    return subprocess.run([*command, *arguments], capture_output=True, text=True)


@pytest.fixture
def kubeconfig(tmp_path):
    """Of a new etcd and kube-apiserver."""
    servers.make_certificates(tmp_path)
    store, peers, api = (f"127.0.0.1:{port}" for port in servers.free_ports(3))
    (tmp_path / "tokens.csv").write_text("test-token,admin,1,system:masters\n")
    config = tmp_path / "kubeconfig"
    cluster = {"server": f"https://{api}", "insecure-skip-tls-verify": True}
    settings = {
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": {"token": "test-token"}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    config.write_text(json.dumps(settings))
    etcd = f"""--listen-client-urls=http://{store} --advertise-client-urls=http://{store}
        --listen-peer-urls=http://{peers} --unsafe-no-fsync"""
    apiserver = f"""--etcd-servers=http://{store} --bind-address=127.0.0.1
        --advertise-address=127.0.0.1 --secure-port={api.partition(":")[2]}
        --endpoint-reconciler-type=none --service-cluster-ip-range=10.96.0.0/24
        --tls-cert-file=../tls.crt --tls-private-key-file=../tls.key
        --token-auth-file=../tokens.csv --authorization-mode=RBAC
        --service-account-issuer=https://{api} --service-account-key-file=../tls.key
        --service-account-signing-key-file=../tls.key --disable-admission-plugins=ServiceAccount"""
    with (
        Process([program("etcd"), *etcd.split()], tmp_path / "etcd") as first,
        Process([program("kube-apiserver"), *apiserver.split()], tmp_path / "api") as second,
    ):
        wait_for(lambda: servers.listens(int(api.partition(":")[2])), first, second)
        wait_for(lambda: kubectl(config, "get", "--raw=/readyz").stdout == "ok", first, second)
        yield config


def test_the_api_server_accepts_the_manifests_and_would_notice_faults(manifests, kubeconfig):
    def dry_run():
        flags = ["--dry-run=server", "--validate=strict", "--warnings-as-errors"]
        return kubectl(kubeconfig, "apply", "-k", manifests, *flags)

    assert kubectl(kubeconfig, "apply", "-f", manifests / "namespace.yaml").returncode == 0
    accepted = dry_run()
    assert accepted.returncode == 0, accepted.stderr
    kinds = set(re.findall(r"^[a-z]+", accepted.stdout, re.MULTILINE))
    assert kinds >= {"deployment", "job", "service", "configmap", "secret", "networkpolicy"}

    pod = (manifests / "pod.yaml").read_text()
    for right, wrong, said in [
        ("runAsNonRoot: true", "runAsNonRoot: false", "restricted"),
        ("readOnlyRootFilesystem", "readOnlyRoot", "unknown field"),
    ]:
        (manifests / "pod.yaml").write_text(pod.replace(right, wrong))
        refused = dry_run()
        assert refused.returncode != 0 and said in refused.stderr


def test_the_guide_waits_until_the_jobs_pod_is_ready(manifests, kubeconfig):
    (line,) = re.findall(r"kubectl (.* wait .*)", (ROOT / "docs/kubernetes.md").read_text())
    assert kubectl(kubeconfig, "apply", "-k", manifests).returncode == 0
    for ready in 0, 1:
        status = json.dumps({"status": {"active": 1, "ready": ready}})
        patch = ["patch", "job/run", "--subresource=status", "--type=merge", "--patch", status]
        assert kubectl(kubeconfig, "-n", "langvar", *patch).returncode == 0
        waited = kubectl(kubeconfig, *shlex.split(line), f"--timeout={PATIENCE if ready else 1}s")
        assert ("condition met" in waited.stdout) if ready else ("timed out" in waited.stderr)


def test_the_example_job_is_valid():
    assert job.load(ROOT / "deploy/kubernetes/job.toml", {}).slices.top == 50


def share_compiled_kernels(cache, but=()):
    """Put what this machine has compiled into a pod's cache."""
    for file in (ROOT / "langvar").rglob("__pycache__/*.nb[ic]"):
        if not file.name.startswith(but):
            place = cache / UserProvidedCacheLocator.get_suitable_cache_subpath(str(file.parent))
            place.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, place)


def test_the_rendered_commands_complete_a_job(s3_out, manifests, expected_light, tmp_path):
    settings = {"inputs": "s3://private/corpus", "out": s3_out, **study.SETTINGS, **study.LIGHT}
    (manifests / "job.toml").write_text(tomli_w.dumps(settings))
    rendered = kubectl(tmp_path / "kubeconfig", "kustomize", manifests)
    assert rendered.returncode == 0, rendered.stderr
    cache = tmp_path / "pods/worker/tmp/numba"
    share_compiled_kernels(cache, but=SMALL_KERNEL)
    share_compiled_kernels(tmp_path / "pods/run/tmp/numba")
    with Node(yaml.safe_load_all(rendered.stdout), tmp_path / "pods") as node:
        node.start("Deployment", "scheduler")
        node.start("Deployment", "worker")
        run = node.start("Job", "run")
        assert run.wait(PATIENCE) == 0, run.output
        for page in ("/json/identity.json", "/info/main/workers.html", "/metrics", "/status"):
            assert get(node.port(8787), page) == 404
    assert study.tables(s3_out) == expected_light
    assert list(cache.rglob(f"{SMALL_KERNEL}*.nbi")), "Numba cached the kernel that it compiled."


def test_the_pods_meet_on_ipv6(manifests, tmp_path):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("This machine has no IPv6 on loopback.")
    rendered = kubectl(tmp_path / "kubeconfig", "kustomize", manifests)
    with Node(yaml.safe_load_all(rendered.stdout), tmp_path / "pods", "::1") as node:
        scheduler, worker = (node.start("Deployment", name) for name in ("scheduler", "worker"))
        wait_for(lambda: "Register worker addr: tls://[::1]:" in scheduler.output, worker)
