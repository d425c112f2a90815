"""A real llama-server: scoring a real model's tool calls, and each way the server can fail."""

import json
import os
import re
import signal
import sys
from pathlib import Path

import pytest

from plans import background_run, command, plan, run, saved_record, until
from support import FIXTURES, shared, write
from toolsets import launch_file, lines, measure, reason, toolcall

MODEL = Path(os.environ["MODELS"]) / "smollm2-q4_k_m.gguf"
ARGS = ["-t", 1, "-c", 512, "-np", 1, "--chat-template-file", str(FIXTURES / "serving/tools.jinja")]


def servers():
    """The ids of the llama-servers that were started in this test's folder."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if (process / "cwd").samefile(".") and (
                process / "exe"
            ).readlink().name == "llama-server":
                found.append(int(process.name))
        except OSError:
            continue
    return found


def key_structure(node):
    return (
        {key: key_structure(value) for key, value in node.items()}
        if isinstance(node, dict)
        else None
    )


def test_a_real_models_calls_are_scored_and_reproduce():
    measurement = toolcall(
        {"args": ARGS}, categories=["simple_python", "irrelevance"], max_tokens=48
    )
    assert run(plan(measurement, model=str(MODEL)))["decision"] == "reproduced"
    paris, _ = lines(launch_file("toolcall.jsonl"))
    assert paris["calls"] == [{"name": "weather_get", "arguments": '{"city": "Paris"}'}]
    first, second = saved_record("r1"), saved_record("r2")
    assert first["quantities"]["toolcall.score"]["items"]["simple_python_0"] == 1
    for section in ("settings", "software", "workload", "model"):
        assert first[section] == second[section]
    assert first["settings"]["m.server_ctx"] == 512
    assert servers() == []


def test_the_results_have_the_same_keys_as_the_published_record():
    published = json.loads(shared("quantdiff-record.json").read_text())["results"]["toolcall"]
    measure(toolcall({"args": ARGS}, max_tokens=1), model=str(MODEL))
    results = json.loads(launch_file("answer.json").read_text())["results"]
    assert key_structure(results["toolcall"]) == key_structure(published)


def test_the_prompt_cache_is_off_for_any_client():
    client = """if True:
        import json, sys, urllib.request
        body = json.dumps({"prompt": "one two three four", "n_predict": 1}).encode()
        replies = [json.load(urllib.request.urlopen(sys.argv[1], body)) for _ in range(2)]
        print(json.dumps({"cached_bytes": replies[1]["timings"]["cache_n"]}))
    """
    words = [sys.executable, "-c", client, "{url}/completion"]
    record = measure(
        {"m": command(*words, output="stdout", server={"args": ARGS})}, model=str(MODEL)
    )
    assert record["results"] == {"cached_bytes": 0}


def test_a_prompt_longer_than_the_context_is_a_request_error():
    function = {"name": "f", "parameters": {"type": "dict", "properties": {}}}
    question = [[{"role": "user", "content": "word " * 600}]]
    write("BFCL_v4_irrelevance.json", {"id": "long", "question": question, "function": [function]})
    record = measure(
        toolcall({"args": ARGS}, set=".", categories=["irrelevance"]), model=str(MODEL)
    )
    assert re.search("first in long: HTTP 400: .*exceeds the available context", reason(record))


def test_a_model_that_does_not_load_is_a_failure():
    record = measure(toolcall({}), model=str(write("cut.gguf", b"GGUF")))
    assert re.search(
        "died before it was healthy: it exited with 1.*model loading error", reason(record)
    )
    assert servers() == []


def test_a_server_that_never_gets_healthy_is_a_failure():
    os.mkfifo("never.jinja")  # the server blocks while it reads this template
    server = {"args": ["--chat-template-file", "never.jinja"], "start_timeout": 1}
    record = measure(toolcall(server), model=str(MODEL))
    assert "was not healthy within its start_timeout of 1 s" in reason(record)
    assert servers() == []


def is_answering():
    return any(
        "launch_slot" in log.read_text() for log in Path("out").glob("launches/*/server.log")
    )


@pytest.mark.parametrize(
    ("number", "settings", "words"),
    [
        (signal.SIGKILL, {}, "the server died during the measurement: it was ended by signal 9"),
        (signal.SIGSTOP, {"request_timeout": 5}, "first in irrelevance_0: no reply: Timeout"),
    ],
)
def test_a_server_that_is_killed_or_frozen_during_a_request_is_a_failure(number, settings, words):
    server = {"args": ARGS, "stop_timeout": 1}
    measurement = toolcall(
        server, categories=["irrelevance"], body={"ignore_eos": True}, **settings
    )
    with background_run(plan(measurement, model=str(MODEL), audit={"runs": 1})) as runner:
        until(is_answering)
        os.kill(*servers(), number)
        assert words in runner.communicate(timeout=120)[1]
    assert runner.returncode == 4
    assert words in reason(saved_record("r1"))
    assert servers() == []


def test_a_server_that_ignores_sigterm_is_a_failure():
    """llama-server finishes its open requests first, so a stray connection keeps it alive."""
    client = """if True:
        import json, os, signal, socket, sys, urllib.parse
        url = urllib.parse.urlsplit(sys.argv[1])
        connection = socket.create_connection((url.hostname, url.port))
        head = "POST /completion HTTP/1.1", "Content-Length: 9", "Expect: 100-continue", "", ""
        connection.sendall("\\r\\n".join(head).encode())
        connection.recv(1000)  # the server now waits for a body that never comes
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        if os.fork():
            sys.exit(print(json.dumps({"accuracy": 1})))
        signal.pause()
    """
    server = {"args": ARGS, "stop_timeout": 1}
    measurement = command(
        sys.executable, "-c", client, "{url}/completion", output="stdout", server=server
    )
    record = measure({"m": measurement | {"repeat": False}}, model=str(MODEL))
    assert "ignored SIGTERM for 1 s, and was killed" in reason(record)
    assert servers() == []
