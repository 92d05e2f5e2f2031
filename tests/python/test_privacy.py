"""Who gets into a private server, where a token goes, and what reaches a terminal."""

import json
import logging
import os
import signal
from pathlib import Path

import grpc
import offstage
import pytest
from samples import ADAPTER, BOX, SQUARE_OBJ, write, write_gltf
from servers import command

HOSTILE = "a\nb\x1b[2J\x7f\x9b31m\u202e\u2028\u2066é"
SHOWN = r"a\nb\u001b[2J\u007f\u009b31m\u202e\u2028\u2066é"


def test_a_private_server_lets_in_only_its_owner_and_keeps_its_token_to_itself(caplog):
    caplog.set_level(logging.DEBUG, "offstage.server")
    with offstage.LocalServer([f"--adapter={ADAPTER}"]) as server, offstage.Client(server.address) as own:
        assert own.render(BOX, size=8, outputs="id").id.any()
        assert len(server.token) >= 32 and own.token == server.token
        channel = grpc.insecure_channel(server.address, [("grpc.enable_http_proxy", 0)])
        with channel, pytest.raises(offstage.UnauthenticatedError):
            offstage.Client(channel).render(BOX, size=8)
        assert "needs a token" in command("info", "--server", server.address).stderr
        seen = [Path(f"/proc/{server.pid}/{file}").read_text() for file in ("cmdline", "environ")]
        os.kill(server.pid, signal.SIGKILL)
        assert "signal 9" in server.obituary()
        assert caplog.text and server.token not in "".join([*seen, server.obituary(), caplog.text])
    assert offstage.Client(server.address).token is None


@pytest.mark.parametrize(
    "address", ["render.invalid:1", "localhost.invalid:1", "127.0.0.1.invalid:1", "dns://a.invalid/localhost:1"]
)
def test_a_token_does_not_go_in_the_clear_to_another_machine(tmp_path, address):
    """Making a client contacts nobody."""
    with pytest.raises(ValueError, match="insecure=True"):
        offstage.Client(address, token="secret")
    for options in ({"insecure": True}, {"tls": True}):
        assert offstage.Client(address, token="secret", **options).token == "secret"
    ran = command("info", "--server", address, "--token-file", write(tmp_path / "token", "secret"))
    assert ran.returncode == 2 and "--insecure" in ran.stderr


def test_the_commands_insecure_option_goes_with_a_server(run):
    assert "Adapter" in run("info", "--insecure").stdout
    assert "--insecure needs --server" in command("info", "--insecure").stderr


def is_text(output):
    return output.replace("\n", "").isprintable()


def test_a_name_in_a_model_stays_text_in_errors_and_warnings(client, run, tmp_path):
    model = write_gltf(tmp_path / "m/a.gltf", f"../{HOSTILE}.png")
    with pytest.raises(offstage.FileAccessError) as caught:
        client.render(model, size=8)
    with pytest.warns(offstage.OffstageWarning) as warned:
        client.render(model, size=8, placeholder_textures=True)
    assert SHOWN in str(caught.value) and SHOWN in str(warned[0].message)
    assert all(str(warning.message).isprintable() for warning in warned)

    [line] = run("render", model, "-o", "a.png", status=1).stderr.splitlines()
    assert SHOWN in line
    lines = run("render", model, "-o", "a.png", "--size=8x8", "--placeholder-textures", "-q").stderr.splitlines()
    assert SHOWN in lines[0] and all(line.startswith("offstage: warning: ") and is_text(line) for line in lines)


def test_json_escapes_a_name_and_keeps_its_value(run, tmp_path):
    write(tmp_path / f"in/{HOSTILE}.obj", SQUARE_OBJ)
    ran = run("render", "in", "-o", "out/", "--size=8x8", "--outputs=id", "--json")
    frame, result = map(json.loads, ran.stdout.splitlines())
    assert (frame["ids"][0]["label"], result["model"]) == (f"{HOSTILE}.obj", f"in/{HOSTILE}.obj")
    job = run("render", f"in/{HOSTILE}.obj", "--print-job").stdout
    assert json.loads(job)["objects"][0]["model"].endswith(f"{HOSTILE}.obj") and job.count("\n") > 3
    assert is_text(ran.stdout + ran.stderr + job)


def test_a_cases_name_stays_on_its_line(run, tmp_path):
    write(tmp_path / f"{HOSTILE}.json", json.dumps({"objects": BOX, "camera": {"width": 8, "height": 8}}))
    first, note, _ = run("check", ".", status=1).stdout.splitlines()
    assert first.startswith(f"MISSING {SHOWN}: ") and note.startswith("        pictures are in")


def test_bytes_that_are_not_utf8_are_shown_as_numbers(client, run):
    name = os.fsdecode(b"\x9b\xff.json")
    assert r"\x9b\xff.json" in run("render", name, "-o", "a.png", status=1).stderr
    with pytest.raises(offstage.FileAccessError, match=r"\\x9b\\xff\.json"):
        client.render(name)
