"""offstage-server as a program: its options, its caches, and the standard gRPC tools."""

import base64
import io
import json
import os
import shutil
import subprocess

import grpc
import offstage
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc
from PIL import Image
from samples import ADAPTER, BOX, FRONT, SQUARE_OBJ, eventually, png
from servers import PROGRAM, Server

SERVING = health_pb2.HealthCheckResponse.SERVING


def run(*arguments):
    """A server that is expected to stop by itself."""
    listen = [] if any(argument.startswith("--listen") for argument in arguments) else ["--listen=127.0.0.1:0"]
    return subprocess.run([PROGRAM, *listen, *arguments], capture_output=True, text=True, timeout=60)


def channel_to(address):
    return grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)])


def test_health_and_reflection_answer_the_standard_clients(client):
    with channel_to(client.address) as channel:
        for service in ("", "offstage.v1.RenderService"):
            request = health_pb2.HealthCheckRequest(service=service)
            assert health_pb2_grpc.HealthStub(channel).Check(request).status == SERVING

        def reflect(**request):
            stub = reflection_pb2_grpc.ServerReflectionStub(channel)
            [response] = stub.ServerReflectionInfo(iter([reflection_pb2.ServerReflectionRequest(**request)]))
            return response

        services = {service.name for service in reflect(list_services="").list_services_response.service}
        assert {"offstage.v1.RenderService", "grpc.health.v1.Health"} <= services
        for symbol in [*services, "offstage.v1.RenderJob"]:
            assert reflect(file_containing_symbol=symbol).file_descriptor_response.file_descriptor_proto, symbol


@pytest.mark.skipif(not shutil.which("grpcurl"), reason="grpcurl is not installed")
def test_grpcurl_submits_a_job(client):
    def submit(job):
        command = ["grpcurl", "-plaintext", "-expand-headers", "-H", "authorization: Bearer ${TOKEN}", "-d", "@"]
        command += [client.address, "offstage.v1.RenderService/Render"]
        env = {**os.environ, "TOKEN": client.token}
        return subprocess.run(command, input=json.dumps(job), capture_output=True, text=True, timeout=120, env=env)

    asset = {"data": base64.b64encode(SQUARE_OBJ.encode()).decode()}
    result = submit({"objects": [{"model": "square"}], "assets": {"square": asset}, "camera": FRONT})
    assert result.returncode == 0, result.stderr
    first, end = json.JSONDecoder().raw_decode(result.stdout)
    assert "started" in first
    picture = Image.open(io.BytesIO(base64.b64decode(json.loads(result.stdout[end:])["frame"]["outputs"][0]["data"])))
    assert picture.getchannel("A").getbbox() == (24, 24, 40, 40)

    refused = submit({"camera": {"width": 0}})
    assert refused.returncode != 0
    assert all(words in refused.stderr for words in ("InvalidArgument", "camera.width is 0", "INVALID_JOB"))


def test_it_works_with_no_display_and_lists_adapters_when_one_does_not_exist(client):
    assert "DISPLAY" not in os.environ
    names = [adapter.name for adapter in client.info().adapters]
    result = run("--adapter=99")
    assert (result.returncode, result.stdout) == (1, "")
    assert all(name in result.stderr for name in names)
    with offstage.Client.local(adapter=99) as private, pytest.raises(offstage.AdapterNotFoundError) as caught:
        private.render(BOX, size=8)
    assert names[0] in str(caught.value)


def test_it_never_falls_back_from_what_was_asked_for(client):
    info = client.info()
    if all(adapter.software for adapter in info.adapters):
        result = run("--adapter=hardware")
        assert result.returncode == 1
        assert "hardware" in result.stderr
    if not info.native_render_passes:
        result = run(f"--adapter={ADAPTER}", "--render-passes=native")
        assert result.returncode == 1
        assert "render passes" in result.stderr


@pytest.mark.parametrize(
    ("argument", "words"),
    [
        ("--listen=50051", "HOST:PORT"),
        ("--listen=127.0.0.1:99999", "HOST:PORT"),
        ("--listen=0.0.0.0:0", "--insecure"),
        ("--metrics-listen=9464", "HOST:PORT"),
        ("--log-format=xml", "xml"),
        ("--adapter=fastest", "fastest"),
        ("--cache-size=lots", "--cache-size"),
        ("--colour", "--colour"),
    ],
)
def test_wrong_usage_is_status_2(argument, words):
    result = run(argument)
    assert result.returncode == 2
    assert words in result.stderr


def test_a_port_in_use_and_a_missing_library_are_status_1(client, tmp_path):
    for argument, words in [(f"--listen={client.address}", "in use"), (f"--d3d12-library={tmp_path}/no.so", "no.so")]:
        result = run(argument)
        assert result.returncode == 1
        assert words in result.stderr


def test_sigterm_lets_a_job_finish():
    with Server() as server, offstage.Client(server.address, retries=0) as client:
        with client.session(BOX, size=8, outputs="id") as session:
            session.render()
            server.process.terminate()
            assert session.render().index == 1
        assert server.process.wait(60) == 0


def test_pixels_and_environments_survive_a_restart_and_a_damaged_cache(tmp_path):
    coplanar = [{"shape": "box", "material": {"base_color": color}} for color in [(1, 0, 0), (0, 0, 1)]]

    def render():
        with offstage.Client.local(adapter=ADAPTER, arguments=["--cache-dir", tmp_path]) as client:
            frame = client.render(coplanar, size=32, environment="sky", assets={"sky": png("white")})
            counters = client.info().counters
        return frame.png, counters.environment_imports, counters.environment_disk_hits

    picture, *counts = render()
    assert counts == [1, 0]
    assert render() == (picture, 0, 1)
    [entry] = tmp_path.glob("environments/*")
    entry.write_bytes(entry.read_bytes()[:-100])
    assert render() == (picture, 1, 0)


def test_a_restart_compiles_only_the_shaders_that_are_damaged(tmp_path):
    def render():
        with offstage.Client.local(adapter=ADAPTER, arguments=["--cache-dir", tmp_path]) as client:
            picture = client.render({"shape": "box"}, size=32).png
        return picture, {file: file.stat().st_ino for file in tmp_path.glob("shaders/*")}

    picture, first = render()
    damaged = next(iter(first))
    whole = damaged.read_bytes()
    damaged.write_bytes(whole[:-4] + b"oops")
    again, second = render()
    assert again == picture
    assert len(first) == len(second) > 2
    assert [file for file in first if first[file] != second[file]] == [damaged]  # A write makes a new file.
    assert damaged.read_bytes() == whole


def test_with_no_cache_a_call_keeps_its_assets_until_it_ends():
    model = SQUARE_OBJ.encode()
    with offstage.Client.local(adapter=ADAPTER, arguments=["--cache-size=0"]) as client:
        with client.session(model, size=8, outputs="id") as session:
            client.render(model, size=8, outputs="id")
            assert session.render().id.any()
            assert client.info().counters.uploads == 1
        eventually(lambda: client.info().counters.cached_bytes == 0)
        assert client.render(model, size=8, outputs="id").id.any()
        assert client.info().counters.uploads == 2
