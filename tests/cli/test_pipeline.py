import json
import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import mtwhy
from mtwhy_services.cli.commands import mtwhy as command
from tests.service.cluster import wait_for

ROOT = Path(__file__).parents[2]
GOOD, POOR, REFERENCE, SOURCE = (
    ROOT / "examples" / name
    for name in ("systems/t5-small.txt", "systems/flan-t5-base.txt", "reference.txt", "source.txt")
)


@pytest.mark.parametrize("metric", ["bleu", "ter"])
@pytest.mark.parametrize(("baseline", "status"), [("t5-small", 3), ("flan-t5-base", 0)])
def test_the_gate_fails_only_on_a_significant_loss(metric, baseline, status):
    words = ["score", GOOD, POOR, "-r", REFERENCE, "-m", metric, "-b", baseline, "--fail-if-worse", "--json"]
    ran = CliRunner().invoke(command, list(map(str, words)))
    assert (ran.exit_code, json.loads(ran.stdout)["baseline"]) == (status, baseline)
    assert ("flan-t5-base" in ran.stderr) == bool(status)


def test_the_gate_needs_a_baseline():
    ran = CliRunner().invoke(command, ["score", str(GOOD), "-r", str(REFERENCE), "--fail-if-worse"])
    assert (ran.exit_code, "needs --baseline" in ran.stderr) == (2, True)


def test_results_show_themselves_in_a_notebook(browser):
    page, systems = browser.new_page(), {"<b>old": GOOD, "new": POOR}
    page.set_content(mtwhy.score(systems, REFERENCE)._repr_html_())
    assert "<b>old" in page.inner_text("pre")
    page.set_content(mtwhy.explain(systems, REFERENCE, SOURCE, metrics=["bleu"])._repr_html_())
    assert page.frame_locator("iframe").locator("h1").inner_text() == "new against <b>old"


@pytest.mark.parametrize("page", ["README.md", "docs/walkthrough.md"])
def test_the_commands_in_the_manual_run_and_print_what_it_quotes(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for path in REFERENCE, SOURCE, *GOOD.parent.iterdir():
        shutil.copy(path, tmp_path)
    text, printed = (ROOT / page).read_text("utf-8"), ""
    commands = re.findall(r"^    ((?:mtwhy|python) .*)", text.replace("\\\n", ""), re.MULTILINE)
    programs = [["python", "-c", code] for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL)]
    assert len(commands) >= 2
    statuses = [3 * line.endswith("# exits with 3") for line in commands] + [0] * len(programs)
    runs = [*(shlex.split(line, comments=True) for line in commands), *programs]
    for (name, *words), status in zip(runs, statuses, strict=True):
        ran = subprocess.run(
            [Path(sys.executable).with_name(name), *words],
            cwd=tmp_path,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        assert ran.returncode == status, ran.stderr
        printed += ran.stdout + ran.stderr
    for quoted in re.findall(r"^> (.*)", text, re.MULTILINE):
        assert quoted in " ".join(printed.split())


def test_ctrl_c_writes_nothing_and_the_same_command_resumes(tmp_path, empty_store):
    output, results = tmp_path / "out", empty_store / "results"
    words = [
        Path(sys.executable).with_name("mtwhy"),
        "tune",
        SOURCE,
        REFERENCE,
        "--generations",
        "2",
        "-o",
        output,
    ]

    def finished():
        return {path: path.stat().st_mtime_ns for path in results.glob("[!.]*")}

    # A shell ignores SIGINT in what it runs in the background.
    with subprocess.Popen(words, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as first:
        wait_for(lambda: len(finished()) > 3, "some members")
        first.send_signal(signal.SIGINT)
    before = finished()
    assert (first.returncode, output.exists()) == (130, False)
    subprocess.run(words, check=True)
    assert (output / "settings.json").is_file() and before.items() < finished().items()
