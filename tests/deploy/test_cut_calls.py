"""A stand-in for a proxy that cancels every call, as one does whose server has died."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import grpc
import offstage
import pytest
from offstage.v1.service_pb2 import RenderResponse, ServerInfo


def test_both_clients_try_an_inspection_again(tmp_path):
    model = tmp_path / "triangle.obj"
    model.write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    calls = []

    def inspect(requests, context):
        calls.append(next(requests))
        yield RenderResponse(missing={}).SerializeToString()
        context.abort(grpc.StatusCode.CANCELLED, "")

    methods = {
        "GetInfo": grpc.unary_unary_rpc_method_handler(lambda *_: ServerInfo().SerializeToString()),
        "Inspect": grpc.stream_stream_rpc_method_handler(inspect),
    }
    service = grpc.method_handlers_generic_handler("offstage.v1.RenderService", methods)
    proxy = grpc.server(ThreadPoolExecutor(2), [service])
    address = f"127.0.0.1:{proxy.add_insecure_port('127.0.0.1:0')}"
    proxy.start()
    try:
        with offstage.Client(address, retries=2) as client, pytest.raises(offstage.UnavailableError) as raised:
            client.inspect(model)
        command = [os.environ["OFFSTAGE_PROGRAM"], "info", model, f"--server={address}", "--retries=2"]
        ran = subprocess.run(command, capture_output=True, text=True)
    finally:
        proxy.stop(0).wait()
    assert "cut the call short (gave up after 3 tries)" in str(raised.value)
    assert "cut the call short (gave up after 3 tries)" in ran.stderr
    assert len(calls) == 6
