"""TLS, mutual TLS and tokens, from the server to both clients."""

import codecs
import contextlib
import itertools
import re
import subprocess
import time

import grpc
import offstage
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from offstage.v1.service_pb2 import RenderResponse
from samples import BOX, eventually, write
from servers import PROGRAM, Relay, Server, command

TOKEN = "s3cret+/=_token"
SERVING, NOT_SERVING = health_pb2.HealthCheckResponse.SERVING, health_pb2.HealthCheckResponse.NOT_SERVING
DIRECT = [("grpc.enable_http_proxy", 0)]


def as_windows_saves(text):
    return codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode()


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Certificates as NAME.crt and NAME.key, and tokens. Those that work are saved with a byte-order mark and CRLF."""
    folder = tmp_path_factory.mktemp("clés et jetons")

    def openssl(*words):
        subprocess.run(["openssl", *words], cwd=folder, check=True, capture_output=True)

    def certificate(name, *more):
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", f"{name}.key"]
        openssl("req", "-x509", *key, "-out", f"{name}.crt", "-days", "2", "-subj", f"/CN={name}", *more)

    for ca, server, client in [("ca", "server", "worker"), ("other-ca", "other-server", "stranger")]:
        certificate(ca)
        signed = ["-CA", f"{ca}.crt", "-CAkey", f"{ca}.key", "-addext", "basicConstraints=critical,CA:FALSE"]
        certificate(server, *signed, "-addext", "subjectAltName=IP:127.0.0.1,DNS:render.test")
        certificate(client, *signed)
    openssl("pkey", "-in", "worker.key", "-aes128", "-passout", "pass:word", "-out", "locked.key")
    for file in [*folder.glob("*.crt"), *folder.glob("*.key")]:
        file.write_bytes(as_windows_saves(file.read_text()))
    write(folder / "token", as_windows_saves(f"{TOKEN} \n\n"))
    write(folder / "wrong", TOKEN[:-1])
    write(folder / "empty", "\n")
    write(folder / "two", "one\ntwo\n")
    write(folder / "wide", TOKEN.encode("utf-16"))
    return folder


def flags(files, **options):
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        yield flag if value is True else f"{flag}={value if name == 'tls_server_name' else files / value}"


SERVER_PAIR = {"tls_cert": "server.crt", "tls_key": "server.key"}
WORKER = {"tls_ca": "ca.crt", "tls_cert": "worker.crt", "tls_key": "worker.key"}


@pytest.fixture(scope="module")
def with_token(files):
    with Server(*flags(files, **SERVER_PAIR, token_file="token")) as server:
        yield server


@pytest.fixture(scope="module")
def mutual(files):
    with Server(*flags(files, **SERVER_PAIR, tls_client_ca="ca.crt")) as server:
        yield server


@pytest.fixture(params=["python", "command"])
def attempt(request, files, tmp_path):
    """Renders a box. Gives what went wrong, or None."""

    def by_python(server, **options):
        paths = {name: files / value for name, value in options.items() if name not in ("tls", "tls_server_name")}
        try:
            with offstage.Client(server.address, **{**options, **paths}) as client:
                assert client.render(BOX, size=8, outputs="id").id.any()
        except offstage.OffstageError as error:
            return str(error)

    def by_command(server, **options):
        job = write(tmp_path / "job.json", '{"objects": [{"shape": "box"}], "outputs": [{"kind": "id"}]}')
        out = tmp_path / "out.png"
        ran = command("render", job, "-o", out, "--size=8x8", "--server", server.address, *flags(files, **options))
        if ran.returncode != 0:
            assert ran.returncode == 1
            assert len(ran.stderr.splitlines()) == 1, ran.stderr
            return ran.stderr
        (tmp_path / "out.id.npy").unlink()

    return by_python if request.param == "python" else by_command


def test_a_token_over_tls(with_token, attempt):
    trusted = {"tls_ca": "ca.crt", "token_file": "token"}
    assert attempt(with_token, **trusted) is None
    assert attempt(with_token, **trusted, tls_server_name="render.test") is None
    assert "needs a token" in attempt(with_token, tls_ca="ca.crt")
    assert "not the server's" in attempt(with_token, tls_ca="ca.crt", token_file="wrong")
    assert "if it uses TLS" in attempt(with_token, token_file="token")
    for distrust in [{"tls": True}, {"tls_ca": "other-ca.crt"}, {**trusted, "tls_server_name": "another.test"}]:
        assert "from a CA that the client trusts" in attempt(with_token, **{"token_file": "token", **distrust})
    assert TOKEN[:-1] not in with_token.log()


def test_mutual_tls(mutual, attempt):
    assert attempt(mutual, **WORKER) is None
    assert "certificate=worker" in mutual.log()
    started = mutual.log().count("job started")
    assert "client's certificate" in attempt(mutual, tls_ca="ca.crt")
    assert "client's certificate" in attempt(mutual, tls_ca="ca.crt", tls_cert="stranger.crt", tls_key="stranger.key")
    assert mutual.log().count("job started") == started


UNFIT = [
    ({"token_file": "absent"}, "absent"),
    ({"token_file": "empty"}, 'empty" is empty'),
    ({"token_file": "two"}, "a single line"),
    ({"token_file": "wide"}, "UTF-16"),
    ({"tls_cert": "token", "tls_key": "worker.key"}, 'token" holds no certificate'),
    ({"tls_cert": "worker.crt", "tls_key": "worker.crt"}, 'worker.crt" holds no private key'),
    ({"tls_cert": "worker.crt", "tls_key": "locked.key"}, "needs a password"),
    ({"tls_cert": "worker.crt", "tls_key": "server.key"}, 'server.key" is not the key'),
]


def refusal(*arguments):
    ran = subprocess.run([PROGRAM, *arguments], capture_output=True, text=True, timeout=60)
    assert ran.stdout == ""
    return ran.returncode, ran.stderr


def test_a_client_names_an_unfit_file(mutual, attempt):
    for options, words in [*UNFIT, ({"tls_ca": "ca.key"}, 'ca.key" holds no certificate')]:
        assert words in attempt(mutual, **options)


def test_the_server_names_an_unfit_file(files):
    for options, words in [*UNFIT, ({**SERVER_PAIR, "tls_client_ca": "empty"}, 'empty" holds no certificate')]:
        status, message = refusal("--listen=127.0.0.1:0", *flags(files, **options))
        assert (status, words in message) == (1, True), message


def test_beyond_loopback_takes_both_guards_or_the_flag():
    def verdict(*arguments):
        # The files do not exist, so a server that gets past its options stops before it listens.
        return refusal("--listen=0.0.0.0:0", *arguments)

    tls = ["--tls-cert=absent", "--tls-key=absent"]
    for arguments, words in [
        (tls, "not authenticated"),
        (["--token-file=absent"], "not encrypted"),
        (["--token-file=absent", "--insecure=false"], "not encrypted"),
        ([*tls, "--token-file", ""], "name is empty"),
        (["--tls-cert=absent", "--insecure"], "--tls-key"),
        (["--tls-client-ca=absent", "--token-file=absent", "--insecure"], "--tls-cert"),
    ]:
        status, message = verdict(*arguments)
        assert (status, words in message) == (2, True), message
    for arguments in [[*tls, "--token-file=absent"], [*tls, "--tls-client-ca=absent"], [*tls, "--insecure"]]:
        status, message = verdict(*arguments)
        assert (status, 'cannot read "absent"' in message) == (1, True), message


def test_the_command_refuses_options_that_would_do_nothing():
    for arguments, words in [
        (["--token-file=token"], "--token-file needs --server"),
        (["--server=127.0.0.1:1", "--tls-cert=a.crt"], "together"),
    ]:
        ran = command("info", *arguments)
        assert (ran.returncode, words in ran.stderr) == (2, True), ran.stderr


def health(channel, name):
    return health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(service=name), timeout=30).status


def test_every_call_needs_the_token_but_health_does_not(files):
    with Server(*flags(files, token_file="token")) as server, grpc.insecure_channel(server.address, DIRECT) as channel:
        plain = channel.unary_stream(
            "/offstage.v1.RenderService/Render", offstage.RenderJob.SerializeToString, RenderResponse.FromString
        )
        job = offstage.RenderJob(objects=[{"shape": "BOX"}], frames=[{"count": 0}])
        for value in [None, "", TOKEN, "Bearer ", f"Basic {TOKEN}", f"Bearer {TOKEN}x"]:
            with pytest.raises(grpc.RpcError) as caught:
                list(plain(job, metadata=[] if value is None else [("authorization", value)]))
            assert caught.value.code() == grpc.StatusCode.UNAUTHENTICATED
        assert next(plain(job, metadata=[("authorization", f"bearer  {TOKEN}")])).HasField("started")

        stranger = offstage.Client(channel)
        for call in [stranger.info, lambda: stranger.render(BOX), lambda: stranger.preview(BOX)]:
            with pytest.raises(offstage.UnauthenticatedError):
                call()
        assert health(channel, "readiness") == SERVING

        # Both clients' previews get past the token, to find that there is no display.
        with pytest.raises(offstage.NoDisplayError):
            offstage.Client(channel, token=TOKEN + "\n").preview(BOX)
        job_file = write(files / "box.json", '{"objects": [{"shape": "box"}]}')
        ran = command("preview", job_file, "--server", server.address, *flags(files, token_file="token"))
        assert "display" in ran.stderr


def test_the_health_port_needs_no_tls_serves_no_job_and_follows_the_drain(files):
    with Server(*flags(files, **SERVER_PAIR, tls_client_ca="ca.crt"), "--health-listen=127.0.0.1:0") as server:
        worker = offstage.Client(server.address, **{name: files / value for name, value in WORKER.items()})
        with worker, grpc.insecure_channel(server.announced("health"), DIRECT) as probe:
            assert [health(probe, name) for name in ("", "liveness", "readiness")] == [SERVING] * 3
            with pytest.raises(offstage.UnavailableError, match="does not offer"):
                offstage.Client(probe, retries=0).render(BOX)
            with worker.session(BOX, size=8, outputs="id"):
                server.process.terminate()
                eventually(lambda: health(probe, "readiness") == NOT_SERVING)
                assert health(probe, "liveness") == SERVING
        assert server.process.wait(60) == 0


def test_a_renewed_certificate_is_served_without_a_restart(files, tmp_path):
    def install(name):
        for suffix in ("crt", "key"):
            write(tmp_path / "new", (files / f"{name}.{suffix}").read_bytes()).replace(tmp_path / f"server.{suffix}")

    def accepted_under(ca):
        with contextlib.suppress(offstage.UnavailableError), offstage.Client(server.address, tls_ca=files / ca) as new:
            return bool(new.info())

    install("server")
    with Server(*flags(tmp_path, **SERVER_PAIR)) as server:
        with offstage.Client(server.address, tls_ca=files / "ca.crt", retries=0) as old:
            session = old.session(BOX, size=8, outputs="id")
            install("other-server")
            eventually(lambda: accepted_under("other-ca.crt"))
            assert session.render().id.any()
        assert not accepted_under("ca.crt")


def test_pings_free_the_place_of_a_vanished_client_and_spare_a_quiet_one():
    with Server("--keepalive=1") as server, Relay([server], [("silence", 20_000)]) as relay:
        quiet = offstage.Client(server.address, keepalive=1, retries=0)
        with quiet, offstage.Client(relay.address, keepalive=0) as gone:
            kept = quiet.session(BOX, size=8, outputs="id")
            with gone.frames(BOX, size=64, outputs="id", views=itertools.repeat({})) as frames:
                next(frames)
                eventually(lambda: re.search("job failed.*CANCELLED", server.log()))
            time.sleep(5)  # By default, gRPC would hang up on a client's third ping without data.
            assert kept.render().id.any()
