"""The store on S3, against moto's server on loopback."""

import multiprocessing
import os
import secrets
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import boto3
import pytest

import mtwhy
from mtwhy.client import Client
from mtwhy.runtime.housekeeping import trim
from mtwhy.runtime.volumes import open_volume
from tests.service.cluster import Part, free_port

TEXTS = {"old": ["a b c d e", "f g"], "new": ["a b c d x", ""]}, {"ref": ["a b c d f", "f g h"]}


@pytest.fixture(scope="module", autouse=True)
def s3(tmp_path_factory):
    """Every setting is explicit, so that nothing looks for real credentials or another host."""
    port = free_port()
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
            patch.delenv(name)
        for name, value in {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
            "AWS_ACCESS_KEY_ID": "dummy",
            "AWS_SECRET_ACCESS_KEY": "dummy-secret",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "AWS_MAX_ATTEMPTS": "1",
            "no_proxy": "127.0.0.1",
        }.items():
            patch.setenv(name, value)
        command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", port]
        log = tmp_path_factory.mktemp("moto") / "log"
        server = Part("S3 server", command, os.environ, log, lambda part: "Running on" in part.log)
        try:
            server.ready()
            yield boto3.Session().client("s3")
        finally:
            server.kill()


@pytest.fixture
def bucket(s3):
    s3.create_bucket(Bucket=(name := f"bucket-{secrets.token_hex(4)}"))
    return name


@pytest.fixture(params=["folder", "s3"])
def volume(request, tmp_path, bucket):
    return open_volume(f"s3://{bucket}/store/" if request.param == "s3" else str(tmp_path))


def test_both_volumes_copy_and_stream_a_file(volume, tmp_path_factory):
    path = tmp_path_factory.mktemp("large") / "table"
    path.write_bytes(secrets.token_bytes(2**16))
    volume.write("a/table", path)
    with volume.open("a/table") as stream:
        assert stream.read() == path.read_bytes()
    with pytest.raises(FileNotFoundError):
        volume.open("a/other")


def test_both_volumes_keep_the_same_promises(volume):
    assert not volume.exists("a/b") and list(volume.entries("a")) == []
    with pytest.raises(FileNotFoundError):
        volume.read("a/b")
    volume.remove("a/b")
    for name, data in (
        ("a/b", b"old"),
        ("a/b", b"new!"),
        ("a/empty", b""),
        ("a/deeper/c", b"c"),
        ("ab/d", b"d"),
    ):
        volume.write(name, data)
        assert volume.exists(name) and volume.read(name) == data
    entries = sorted(volume.entries("a"))
    assert [entry[:2] for entry in entries] == [("a/b", 4), ("a/empty", 0)]
    assert entries[0].modified == pytest.approx(time.time(), abs=600)
    volume.remove("a/b")
    assert not volume.exists("a/b") and [entry.name for entry in volume.entries("a")] == ["a/empty"]


def test_the_first_creation_stands(volume):
    volume.create("a/b", b"first")
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(volume.create, ["a/b"] * 4, [b"later"] * 4))
    assert volume.read("a/b") == b"first" and len(list(volume.entries("a"))) == 1


def test_the_cap_holds(volume):
    for number in range(4):
        volume.write(f"results/{number}", bytes(100))
    assert trim(volume, 300, spare_seconds=-1) == (200, 200)
    assert len(list(volume.entries("results"))) == 2


def test_a_volume_serves_both_sides_of_a_fork(volume):
    volume.write("a/parent", b"1")
    child = multiprocessing.get_context("fork").Process(
        target=lambda: volume.write("a/child", volume.read("a/parent")), daemon=True
    )
    child.start()
    child.join(60)
    assert child.exitcode == 0 and volume.read("a/child") == b"1"


@pytest.mark.parametrize("fault", ["no server", "no bucket", "bad name"])
def test_a_failure_is_an_os_error_and_never_passes_for_absence(monkeypatch, fault):
    if fault == "no server":
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_port()}")
    volume = open_volume(f"s3://{'bad name' if fault == 'bad name' else fault.replace(' ', '-')}/store")
    operations = [volume.read, volume.exists, volume.remove, volume.entries]
    operations += [lambda name: volume.write(name, b""), lambda name: volume.create(name, b"")]

    def failure(operation):
        with pytest.raises(OSError) as caught:
            operation("a/b")
        return caught.value

    with ThreadPoolExecutor(len(operations)) as threads:  # each waits between its retries
        for error in threads.map(failure, operations):
            assert not isinstance(error, FileNotFoundError) and "dummy" not in str(error)


@pytest.mark.parametrize("url", ["s3://key:hunter2@bucket/store", "s3://bucket/store?secret=hunter2"])
def test_credentials_in_the_url_are_refused_and_not_shown(url):
    with pytest.raises(mtwhy.InputError, match="AWS_SECRET_ACCESS_KEY") as caught:
        open_volume(url)
    assert "hunter2" not in str(caught.value)


def test_a_job_through_the_service_equals_a_local_run_and_can_be_deleted(s3, bucket, new_cluster):
    expected = mtwhy.score(*TEXTS)
    cluster = new_cluster(MTWHY_STORE=f"s3://{bucket}/store").up(slots=2)
    assert mtwhy.score(*TEXTS, server=cluster.url) == expected

    def folders():
        return {item["Key"].split("/")[1] for item in s3.list_objects_v2(Bucket=bucket).get("Contents", [])}

    assert folders() >= {"inputs", "results", "jobs", "outcomes", "outputs"}
    client = Client(cluster.url)
    [job] = client.jobs()
    client.delete(job.id)
    assert folders() <= {"size", "health"}
    logs = cluster.log("worker") + cluster.log("aggregator") + cluster.log("producer")
    assert "Traceback" not in logs and "dummy-secret" not in logs
