"""Running the pods of rendered manifests as local processes."""

import base64
import contextlib
import os
import re
import urllib.error
import urllib.request

from dask.utils import parse_bytes
from distributed.comm import unparse_host_port

from tests.operations import servers
from tests.operations.servers import PATIENCE, SCRIPTS, Process, wait_for


class Node(contextlib.ExitStack):
    """Does a kubelet's part: a pod's variables and volumes, on this machine's paths and ports."""

    def __init__(self, rendered, folder, ip="127.0.0.1"):
        super().__init__()
        self.folder, self.ip = folder, ip
        self.objects = {(one["kind"], one["metadata"]["name"]): one for one in rendered}
        self.ports = {}

    def data(self, kind, name):
        data = self.objects[kind, name]["data"]
        return (
            {k: base64.b64decode(v).decode() for k, v in data.items()} if kind == "Secret" else data
        )

    def port(self, number):
        if number not in self.ports:
            (self.ports[number],) = servers.free_ports(1)
        return self.ports[number]

    def start(self, kind, name):
        pod = self.objects[kind, name]["spec"]["template"]["spec"]
        (container,) = pod["containers"]
        root = self.folder / name
        mounts = self._mount(pod, container, root)
        variables = self._variables(container)

        def local(text):
            text = re.sub(r"\$\((\w+)\)", lambda found: variables[found[1]], text)
            text = re.sub(r"//(\w+):(\d+)$", self._service, text)
            text = re.sub(r"(?<=[=:])878\d$", lambda found: str(self.port(int(found[0]))), text)
            assert not text.startswith("/") or text.startswith((*mounts, os.devnull)), text
            return f"{root}{text}" if text.startswith(mounts) else text

        script, *arguments = map(local, container["command"])
        environment = dict.fromkeys(name for name in os.environ if name.startswith("AWS_"))
        environment |= {key: local(value) for key, value in variables.items()}
        process = self.enter_context(Process([SCRIPTS / script, *arguments], root, environment))
        ports = {port["name"]: port["containerPort"] for port in container.get("ports", ())}
        for probe in ("readinessProbe", "livenessProbe"):
            if check := container.get(probe, {}).get("httpGet"):
                port = self.port(ports[check["port"]])
                wait_for(lambda port=port: servers.listens(port), process)
                assert get(port, check["path"]) == 200
        return process

    def _service(self, found):
        service = self.objects["Service", found[1]]["spec"]
        (target,) = [one["targetPort"] for one in service["ports"] if one["port"] == int(found[2])]
        pods = [one["spec"].get("template") for one in self.objects.values() if "spec" in one]
        (pod,) = [
            p for p in pods if p and service["selector"].items() <= p["metadata"]["labels"].items()
        ]
        ports = {one["name"]: one["containerPort"] for one in pod["spec"]["containers"][0]["ports"]}
        return f"//{unparse_host_port(self.ip, self.port(ports[target]))}"

    def _mount(self, pod, container, root):
        volumes = {volume["name"]: volume for volume in pod["volumes"]}
        for mount in container["volumeMounts"]:
            place, volume, files = root / mount["mountPath"][1:], volumes[mount["name"]], {}
            place.mkdir(parents=True, exist_ok=True)
            if "secret" in volume:
                files = self.data("Secret", volume["secret"]["secretName"])
            elif "configMap" in volume:
                files = self.data("ConfigMap", volume["configMap"]["name"])
            for file, content in files.items():
                (place / file).write_text(content)
        return tuple(mount["mountPath"] for mount in container["volumeMounts"])

    def _variables(self, container):
        variables = {}
        for source in container["envFrom"]:
            ((kind, reference),) = source.items()
            variables |= self.data(
                "Secret" if kind == "secretRef" else "ConfigMap", reference["name"]
            )
        for variable in container.get("env", ()):
            source = variable["valueFrom"]
            if "fieldRef" in source:
                # Inside a pod, its name resolves to its address.
                fields = {"metadata.name": "localhost", "status.podIP": self.ip}
                value = fields[source["fieldRef"]["fieldPath"]]
            else:
                table, resource = source["resourceFieldRef"]["resource"].split(".")
                value = str(parse_bytes(container["resources"][table][resource]))
            variables[variable["name"]] = value
        return variables


def get(port, path):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with direct.open(f"http://127.0.0.1:{port}{path}", timeout=PATIENCE) as response:
            return response.status
    except urllib.error.HTTPError as error:
        return error.code
