"""No container runs here, so a server is started as the Dockerfile and the Deployment say, on loopback."""

import json
import os
import re
import subprocess
import time
import urllib.request
from pathlib import Path

import grpc
import offstage
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

DEPLOY = Path(__file__).resolve().parents[2] / "deploy"
DEPLOYMENT = (DEPLOY / "kubernetes.yaml").read_text()


def make_secrets(folder):
    for name in re.findall(r"mountPath: /run/offstage/(\w+)", DEPLOYMENT):
        (folder / name).mkdir()
    (folder / "token/token").write_text("a-token-that-only-this-test-knows\n")
    command = "openssl req -x509 -nodes -newkey rsa:2048 -subj /CN=offstage -addext subjectAltName=DNS:offstage"
    subprocess.run([*command.split(), "-out", "tls.crt", "-keyout", "tls.key"], cwd=folder / "tls", check=True)


def test_the_deployments_server_passes_its_probes_and_renders(tmp_path):
    make_secrets(tmp_path)
    _, *arguments = json.loads(re.search(r"ENTRYPOINT (.*)", (DEPLOY / "Dockerfile").read_text())[1])
    arguments += re.findall(r"^ +- (--.*)", DEPLOYMENT, re.MULTILINE)
    ports = [port for argument in arguments for port in re.findall(r"listen=0\.0\.0\.0:(\d+)", argument)]
    assert ports == re.findall(r"containerPort: (\d+)", DEPLOYMENT)
    arguments = [re.sub(r"0\.0\.0\.0:\d+", "127.0.0.1:0", each) for each in arguments]
    arguments = [each.replace("/run/offstage", str(tmp_path)) for each in arguments]

    command = [os.environ["OFFSTAGE_SERVER_PROGRAM"], *arguments, "--adapter=software", f"--cache-dir={tmp_path}"]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    try:
        addresses = {port: server.stdout.readline().split()[-1] for port in ports}

        def passes(probe):
            port, service = re.search(rf"{probe}Probe:\s+grpc:\s+port: (\d+)\s+service: (\w+)", DEPLOYMENT).groups()
            with grpc.insecure_channel(addresses[port], [("grpc.enable_http_proxy", 0)]) as channel:
                answer = HealthStub(channel).Check(HealthCheckRequest(service=service), timeout=60)
            return answer.status == HealthCheckResponse.SERVING

        assert all(map(passes, ["startup", "liveness", "readiness"]))
        metrics = addresses[re.search(r'prometheus.io/port: "(\d+)"', DEPLOYMENT)[1]]
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        assert b"offstage_" in direct.open(f"http://{metrics}/metrics").read()

        access = {"tls_ca": tmp_path / "tls/tls.crt", "token_file": tmp_path / "token/token"}
        with (
            offstage.Client(addresses[ports[0]], tls_server_name="offstage", **access) as client,
            client.session([{"shape": "box"}], size=16) as running,
        ):
            server.terminate()
            deadline = time.monotonic() + 20
            while passes("readiness"):
                assert time.monotonic() < deadline
            assert passes("liveness")
            assert running.render().color[8, 8, 3] == 255
        assert server.wait(60) == 0
    finally:
        server.kill()
        server.communicate()
