"""Real jobs through the real commands give what a local run gives."""

import re
from pathlib import Path

import pytest

import mtwhy
from tests.service.cluster import wait_for

SYSTEMS = ("GPT-4", "Gemini-1.5-Pro", "Aya23", "CycleL")


@pytest.fixture(scope="module")
def options(data):
    folder = data / "eval" / "wmt24-en-es"
    return {
        "source": folder / "source.txt",
        "references": sorted((folder / "references").iterdir()),
        "systems": [folder / "systems" / f"{name}.txt" for name in SYSTEMS],
        "documents": folder / "documents.tsv",
    }


@pytest.fixture(scope="module")
def local(options, tmp_path_factory):
    folder = tmp_path_factory.mktemp("local")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MTWHY_STORE", str(folder / "store"))
        patch.delenv("MTWHY_SERVER", raising=False)
        mtwhy.explain(**options, output=folder / "out")
    return {path.name: path.read_bytes() for path in (folder / "out").iterdir()}


@pytest.fixture(scope="module")
def cluster(new_cluster, local):
    """Comes after the local run, which compiles the kernels once for all parts."""
    return new_cluster(lease=30).up()


def run(cluster, job, options):
    id = cluster.client.submit(job, **options).id
    status = wait_for(lambda: (status := cluster.client.status(id)).finished and status, "the job's end")
    assert (status.state, status.error) == ("done", None)
    return id


@pytest.mark.parametrize("workers", [1, 2, 4])
def test_explain_equals_a_local_run(cluster, options, local, workers):
    cluster.staff(workers=workers)
    logs = [part.log for part in cluster.running("worker")]
    id = run(cluster, "explain", options)
    files = {name: download() for name, download in cluster.client.files(id).items()}
    assert files.keys() == local.keys()
    assert [name for name in files if files[name] != local[name]] == []  # a diff would take minutes
    news = [part.log.removeprefix(log) for part, log in zip(cluster.running("worker"), logs, strict=True)]
    assert "".join(news).count("count_statistics key") >= len(SYSTEMS)
    assert sum(f"job={id}" in log for log in news) >= min(workers, 2)
    cluster.client.delete(id)
    wait_for(lambda: not any(Path(cluster.store, "results").iterdir()), "the job's results to be freed")


def test_one_more_system_computes_statistics_for_that_system_only(cluster, options):
    def counted(id):
        pattern = rf"job={id} task=\S+count_statistics key=\w+ started: '(.*), lines"
        return sorted(re.findall(pattern, cluster.log("worker")))

    assert counted(run(cluster, "explain", {**options, "systems": options["systems"][:2]})) == sorted(
        SYSTEMS[:2]
    )
    assert counted(run(cluster, "explain", {**options, "systems": options["systems"][:3]})) == [SYSTEMS[2]]
