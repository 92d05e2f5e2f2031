"""offstage-server --http."""

import base64
import contextlib
import http.client
import io
import json
import re
import socket
import ssl
import subprocess
import zipfile

import offstage
import pytest
from goods import SOFA, STOOL, UPLOADS, pixels, video_frames
from samples import ROOT, eventually, write
from servers import PROGRAM, Server

BOX_JOB = json.dumps({"objects": [{"shape": "box"}], "camera": {"width": 8, "height": 8}}).encode()


@contextlib.contextmanager
def serving(*arguments):
    with Server("--http=127.0.0.1:0", "--checked", *arguments) as server:
        server.http = server.announced("http")
        yield server


@pytest.fixture(scope="module")
def server():
    with serving("--limit=message_bytes=1MiB", "--limit=output_size=512") as server:
        yield server


def post(server, query="", body=BOX_JOB, headers=(), path="/v1/render", method="POST", tls=None):
    kind, options = (http.client.HTTPSConnection, {"context": tls}) if tls else (http.client.HTTPConnection, {})
    with contextlib.closing(kind(server.http, timeout=100, **options)) as connection:
        connection.request(method, f"{path}?{query}", body, dict(headers))
        response = connection.getresponse()
        response.data = response.read()
        return response


def error(response):
    assert response.headers["Content-Type"] == "application/json"
    fields = json.loads(response.data)
    return f"{response.status} {fields['reason']} {fields['error']}"


def start(server, query, body, length=None):
    host, port = server.http.split(":")
    connection = socket.create_connection((host, int(port)))
    head = f"POST /v1/render?{query} HTTP/1.1\r\nHost: {server.http}\r\nContent-Length: {length or len(body)}\r\n\r\n"
    connection.sendall(head.encode() + body)
    return connection


@pytest.mark.parametrize("model", [SOFA, STOOL])
def test_a_model_or_a_zip_gives_the_commands_picture(server, run, tmp_path, model):
    response = post(server, "size=40x30&orbit=10,60&background=%23102030&environment=product&rest", model.read_bytes())
    assert (response.status, response.headers["Content-Type"]) == (200, "image/png")
    run(
        "render",
        model,
        "-o",
        "a.png",
        "--size=40x30",
        "--orbit=10,60",
        "--background=#102030",
        "--environment=product",
        "--rest",
    )
    assert response.data == (tmp_path / "a.png").read_bytes()
    assert response.headers["Offstage-Job-Id"] in server.log()


def test_a_job_with_its_assets_and_a_body_in_chunks(server):
    job = {"objects": [{"model": "m"}], "assets": {"m": {"data": base64.b64encode(SOFA.read_bytes()).decode()}}}
    picture = post(server, "size=16x16", b"\xef\xbb\xbf" + json.dumps(job).encode()).data
    assert pixels(picture)[8, 8, 3] == 255
    assert post(server, "size=16x16", iter([SOFA.read_bytes()[:99], SOFA.read_bytes()[99:]])).data == picture


def test_formats_several_files_and_inspecting(server, tmp_path):
    assert post(server, "format=jpg").headers["Content-Type"] == "image/jpeg"
    assert len(video_frames(write(tmp_path / "a.mp4", post(server, "format=mp4&turntable=3").data))) == 3
    with zipfile.ZipFile(io.BytesIO(post(server, "size=8x8&all-variants", SOFA.read_bytes()).data)) as archive:
        assert archive.namelist() == ["frame-linen.png", "frame-moss.png", "frame-navy.png"]
    assert json.loads(post(server, "", SOFA.read_bytes(), path="/v1/inspect").data)["variants"][0] == "linen"


def test_warnings_are_a_header(server):
    response = post(server, "eye=0,0,5&target=0,0,9")
    assert response.status == 200 and json.loads(response.headers["Offstage-Warnings"])


def test_errors_have_a_reason_and_a_status(server):
    assert error(post(server, "size=8x8", (UPLOADS / "armchair.glb").read_bytes())).startswith("400 INVALID_ASSET")
    assert re.match("400 INVALID_JOB.*size", error(post(server, "size=big")))
    assert re.match("400 INVALID_JOB.*colour", error(post(server, "colour=red")))
    assert re.match("400 INVALID_JOB.*empty", error(post(server, "", b"")))
    assert re.match("400 LIMIT_EXCEEDED.*512", error(post(server, "size=600x600")))
    assert re.match("413 LIMIT_EXCEEDED.*message_bytes", error(post(server, "", bytes(2 << 20))))
    assert error(post(server, path="/")).startswith("404")
    assert error(post(server, body=None, method="GET")).startswith("405")


def test_no_request_opens_a_file(server, tmp_path):
    picture = ROOT / "docs/images/glass.png"
    for query in (f"output={tmp_path}/a.png", f"background-image={picture}", f"allow-read={tmp_path}", "server=x"):
        assert "is not an option here" in error(post(server, query))
    assert "opens no paths" in error(post(server, f"environment={picture}"))
    assert "opens no paths" in error(post(server, f"material=base_color_texture={picture}", SOFA.read_bytes()))
    assert "opens no paths" in error(post(server, "", json.dumps({"objects": [{"model": str(SOFA)}]}).encode()))


@pytest.mark.parametrize(
    "headers",
    [{"Origin": "https://shop.test"}, {"Origin": "null"}, {"Sec-Fetch-Site": "cross-site"}, {"Host": "shop.test"}],
)
def test_a_page_elsewhere_cannot_drive_it(server, headers):
    started = server.log().count("job started")
    for method in ("POST", "OPTIONS"):
        response = post(server, headers=headers, method=method)
        assert error(response).startswith("403") and "Access-Control-Allow-Origin" not in response.headers
    assert server.log().count("job started") == started


def test_a_caller_that_leaves_cancels_its_job_and_frees_its_place():
    with serving("--max-jobs=1") as server, offstage.Client(server.address, retries=0) as client:
        with start(server, "turntable=1000000&size=256x256", BOX_JOB):
            eventually(lambda: client.info().counters.drawn_frames > 0)
            full = post(server)
            assert error(full).startswith("429 QUEUE_FULL") and full.headers["Retry-After"]
            with pytest.raises(offstage.QueueFullError):
                client.render([{"shape": "box"}])
        eventually(lambda: "CANCELLED" in server.log())
        eventually(lambda: post(server).status == 200)


def test_a_stalled_upload_ends_and_garbage_harms_nothing():
    with serving("--stall-timeout=1") as server:
        with start(server, "", b"glTF", length=1000) as connection:
            assert connection.recv(100).startswith(b"HTTP/1.1 408")
        with start(server, "\r\n\0 ", b"") as connection:
            assert connection.recv(100).startswith(b"HTTP/1.1 400")
        assert post(server).status == 200
        server.process.terminate()
        assert server.process.wait(30) == 0


def test_it_shares_the_token_and_tls(tmp_path):
    key, certificate, token = tmp_path / "key", tmp_path / "crt", write(tmp_path / "token", "secret")
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls, pair = ssl.create_default_context(cafile=certificate), ["--tls-cert", certificate, "--tls-key", key]
    with serving(*pair, "--token-file", token) as server:
        assert post(server, headers={"Authorization": "Bearer secret"}, tls=tls).status == 200
        for headers in ({}, {"Authorization": "Bearer secre"}):
            assert error(post(server, headers=headers, tls=tls)).startswith("401 UNAUTHENTICATED")
        with pytest.raises((OSError, http.client.HTTPException)):
            post(server, headers={"Authorization": "Bearer secret"})
    with serving(*pair, "--tls-client-ca", certificate) as server:
        with pytest.raises((OSError, http.client.HTTPException)):
            post(server, tls=tls)
        tls.load_cert_chain(certificate, key)
        assert post(server, tls=tls).status == 200


def test_beyond_loopback_it_needs_what_grpc_does():
    ran = subprocess.run([PROGRAM, "--listen=127.0.0.1:0", "--http=0.0.0.0:0"], capture_output=True, timeout=60)
    assert (ran.returncode, ran.stdout) == (2, b"") and b"--insecure" in ran.stderr


def test_the_documented_commands(server, tmp_path):
    script = re.search("```sh\n.*?&\n(.*?)```", (ROOT / "docs/http.md").read_text(), re.DOTALL)[1]
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    script = script.replace("127.0.0.1:8080", server.http).replace("curl ", "curl --noproxy '*' ")
    ran = subprocess.run(["bash", "-ec", script], cwd=tmp_path, capture_output=True)
    assert ran.returncode == 0, ran.stderr
    assert pixels(tmp_path / "sofa.png").shape == (256, 256, 4)
    assert pixels(tmp_path / "ball.jpg")[128, 128, 0] > 150
    assert json.loads(ran.stdout)["triangles"] > 0


def test_a_dataset_comes_as_a_zip(server):
    with zipfile.ZipFile(io.BytesIO(post(server, "dataset=coco").data)) as archive:
        assert archive.namelist() == ["images/000000.png", "annotations.json"]
