"""The command line and the Python functions, against the whole service."""

import json
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

import mtwhy
from mtwhy.client import Client, UnreachableError
from mtwhy.runtime.records import Records, failure
from mtwhy.runtime.store import Store
from mtwhy_services.cli.commands import mtwhy as command
from tests.service.cluster import MTWHY, ROOT, free_port

TOKEN = "a-token-for-tests"


@pytest.fixture(scope="module")
def cluster(new_cluster):
    return new_cluster(MTWHY_TOKEN=TOKEN).up()


@pytest.fixture(scope="module")
def idle(new_cluster):
    """A service on which jobs stay queued."""
    return new_cluster(MTWHY_TOKEN=TOKEN).up(workers=0, aggregators=0)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.setenv("MTWHY_TOKEN", TOKEN)
    monkeypatch.chdir(tmp_path)
    for name in "source", "reference", "systems/t5-small", "systems/flan-t5-base":
        lines = (ROOT / "examples" / f"{name}.txt").read_bytes().splitlines(keepends=True)
        (tmp_path / f"{name.rpartition('/')[2]}.txt").write_bytes(b"".join(lines[:60]))


def run(words, status=0):
    outcome = CliRunner().invoke(command, words.split(), catch_exceptions=False)
    assert outcome.exit_code == status, outcome.output
    return outcome


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("job", ["score", "explain"])
def test_the_command_writes_and_prints_what_a_local_run_does(cluster, tmp_path, monkeypatch, job):
    words = f"{job} -s source.txt -r reference.txt t5-small.txt flan-t5-base.txt -m chrf,bleu -o out"
    local, local_json = run(words).stdout, run(f"{words} --json").stdout
    (tmp_path / "out").rename(tmp_path / "local")
    monkeypatch.setattr(Client, "result", None)  # the command must do with the server's files
    assert run(f"{words} --server {cluster.url}").stdout == local
    assert contents(tmp_path / "out") == contents(tmp_path / "local")
    monkeypatch.setenv("MTWHY_SERVER", cluster.url)
    assert run(f"{words} --json").stdout == local_json


def test_python_gets_the_local_result_and_hears_progress(cluster, tmp_path):
    given, heard = ({"ü <b>": ["a b c", ""], "new": ["a c", "d"]}, ["a b c", "d e"]), []
    result = mtwhy.score(*given, server=cluster.url, output="there", progress=lambda *now: heard.append(now))
    assert result == mtwhy.score(*given, output="here")
    assert contents(tmp_path / "there") == contents(tmp_path / "here")
    assert heard[-1] == ("Scoring", 3, 3)  # each system, and the checks


def test_a_detached_job_is_listed_fetched_and_deleted(cluster, tmp_path, monkeypatch):
    words = "score -r reference.txt t5-small.txt"
    local = run(f"{words} -o local --json").stdout
    assert "--server" in run(f"{words} --detach", 2).stderr
    monkeypatch.setenv("MTWHY_SERVER", cluster.url)
    id = run(f"{words} --detach").stdout.strip()
    assert json.loads(run(f"{words} --detach --json").stdout)["id"] == id
    assert run(f"jobs fetch {id} -o fetched --json").stdout == local
    assert contents(tmp_path / "fetched") == contents(tmp_path / "local")
    assert "Scoring: 2 of 2" in run(f"jobs status {id}").stdout
    assert run("jobs list").stdout.splitlines()[2].split()[:3] == [id, "score", "done"]
    assert json.loads(run("jobs list --json").stdout)[0] == json.loads(run(f"jobs status {id} --json").stdout)
    run(f"jobs delete {id}")
    assert f"There is no job {id}" in run(f"jobs status {id}", 2).stderr


def test_bad_input_is_the_local_error(idle, tmp_path):
    (tmp_path / "short.txt").write_text("one line\n")
    for rest in "short.txt", "absent.txt", "t5-small.txt --resamples 1", "t5-small.txt -o reference.txt":
        words = f"score -r reference.txt {rest}"
        assert run(f"{words} --server {idle.url}", 2).stderr == run(words, 2).stderr


def test_a_failed_or_cancelled_job_writes_nothing(idle, tmp_path, monkeypatch):
    monkeypatch.setenv("MTWHY_SERVER", idle.url)
    id = run("score -r reference.txt t5-small.txt --detach").stdout.strip()
    assert json.loads(run(f"jobs cancel {id} --json").stdout)["state"] == "cancelled"
    assert "was cancelled" in run(f"jobs fetch {id}", 1).stderr
    run("score -r reference.txt t5-small.txt --detach")
    Records(Store(idle.store).volume).finish(id, failure("it broke on t5-small"))
    assert "it broke on t5-small" in run(f"jobs fetch {id}", 1).stderr
    assert not (tmp_path / "out").exists()


def test_a_wrong_server_or_token_is_one_line(idle, monkeypatch):
    monkeypatch.setenv("MTWHY_TOKEN", "wrong")
    for server, status, words in (
        (f"http://127.0.0.1:{free_port()}", 1, "Cannot reach the server"),
        ("localhost:8000", 2, "is not a URL"),
        (idle.url, 1, "token is missing or wrong"),
    ):
        for start in "score -r reference.txt t5-small.txt", "jobs list", "jobs fetch 0123456789abcdef":
            [line] = run(f"{start} --server {server}", status).stderr.splitlines()
            assert words in line


def test_ctrl_c_leaves_the_job_and_says_what_to_do(idle):
    words = [*MTWHY, "score", "-r", "reference.txt", "flan-t5-base.txt", "--server", idle.url]
    with subprocess.Popen(
        words,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background shell ignores it
    ) as process:
        id = process.stderr.readline().split()[1]
        os.kill(process.pid, signal.SIGINT)
        advice = process.stderr.read()
    assert process.returncode == 130
    assert all(f"mtwhy jobs {verb} {id} --server {idle.url}" in advice for verb in ("fetch", "cancel"))
    assert Client(idle.url).status(id).state == "queued"


def test_waiting_survives_a_restart_of_the_producer(idle):
    client, impatient = Client(idle.url), Client(idle.url, patience=0.2)
    id = client.submit("score", systems=["a b"], references=["a c"]).id
    impatient.status(id)
    [producer] = idle.running("producer")
    with ThreadPoolExecutor(1) as threads:
        waiting = threads.submit(client.wait, id)
        assert producer.stop() == 0
        with pytest.raises(UnreachableError):
            impatient.wait(id)
        Records(Store(idle.store).volume).complete(id, b"{}", {}, [])
        idle.start_producer().ready()
        assert waiting.result().state == "done"
    assert f"job={id} queued" in producer.log
    assert TOKEN not in producer.log and "Traceback" not in producer.log


def test_clearing_the_store_spares_jobs_and_what_unfinished_ones_use(idle, monkeypatch):
    client, store = Client(idle.url), Store(idle.store)
    queued, done = (
        client.submit("score", systems=[text], references=["r"]).id for text in ("queued", "done")
    )
    Records(store.volume).complete(done, b"{}", {"a.txt": lambda: b"kept"}, [])
    monkeypatch.setenv("MTWHY_STORE", idle.store)
    before = json.loads(run("store info --json").stdout)
    cleared = json.loads(run("store clear --json").stdout)
    assert cleared["freed"] + cleared["left"] == before["inputs"] + before["results"]
    inputs = {store.volume.read(entry.name) for entry in store.volume.entries("inputs")}
    assert b"queued\n" in inputs and b"done\n" not in inputs
    assert client.status(queued).state == "queued"
    assert client.files(done)["a.txt"]() == b"kept"
    assert idle.store in run("store info").stdout
    assert run("store clear").stdout.startswith("Freed 0 B.")
