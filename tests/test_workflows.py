import json
import re
import shutil
from pathlib import Path

import pytest

from minimaxroc import __version__
from minimaxroc.cli.command import NAMES

WORKFLOWS = Path(__file__).parent.parent / "workflows"
MODULES = WORKFLOWS / "nextflow/modules/minimaxroc"


@pytest.mark.skipif(not shutil.which("snakemake"), reason="snakemake is not installed")
def test_snakemake_gathers_shards_and_validates_a_panel(shell, cli, folder):
    header, *rows = (folder / "wdbc.tsv").read_text().splitlines(keepends=True)
    parts = {"a shard's.tsv": rows[:9], "shard2.tsv": rows[9:]}
    for name, part in (parts | {"training.tsv": rows[::2], "validation.tsv": rows[1::2]}).items():
        (folder / name).write_text("".join([header, *part]))
    (folder / "shards.json").write_text(json.dumps({"shards": list(parts)}))
    files = f"-s '{WORKFLOWS}/snakemake/Snakefile' --configfile '{WORKFLOWS}/snakemake/config.yaml'"
    run = shell(f"snakemake {files} shards.json --cores 2")
    assert run.status == 0, run.err

    whole = cli("threshold wdbc.tsv -s 'worst perimeter' -l diagnosis --intervals")
    assert (folder / "results/threshold.tsv").read_text() == whole.out
    cli("gas-select training.tsv -l diagnosis -k 3 --save panel.json")
    validated = cli("threshold validation.tsv --using panel.json --intervals")
    assert (folder / "results/validation.tsv").read_text() == validated.out
    assert "The model behind the score" in (folder / "results/validation.html").read_text("utf-8")


@pytest.mark.parametrize("block", ["script", "stub"])
@pytest.mark.parametrize("name", NAMES)
def test_a_nextflow_modules_shell_makes_its_outputs(shell, folder, name, block):
    """Nextflow itself is not run: its staging and its substitutions are done here."""
    module = (MODULES / name.replace("-", "") / "main.nf").read_text()
    (folder / "input0001").mkdir()
    shutil.copy("scores.tsv", "input0001/a table.tsv")
    shutil.copy("rule.json", "saved.json")
    values = {"prefix": "x", "task.cpus": "1", "task.process": "STEP"}
    values["args"] = "--between site" if name == "compare" else ""
    script = re.search(rf'{block}:.*?"""(.*?)"""', module, re.DOTALL)[1]
    script = re.sub(r"\\(.)|\$\{(.*?)\}", lambda found: found[1] or values[found[2]], script)

    run = shell(script)
    assert run.status == 0, run.err
    assert (folder / "versions.yml").read_text() == f'"STEP":\n    minimaxroc: {__version__}\n'
    promised = re.findall(r'path\("\*(.*)"\), emit: \w+$', module, re.MULTILINE)
    assert promised
    assert all(bool((folder / f"x{end}").read_bytes()) == (block == "script") for end in promised)


def test_the_nextflow_pipeline_includes_processes_that_exist():
    pipeline = (WORKFLOWS / "nextflow/main.nf").read_text()
    includes = re.findall(r"include \{ (\w+) +\} from '(.*)'", pipeline)
    assert {process for process, _ in includes} == set(re.findall(r"(MINIMAXROC_\w+)\(", pipeline))
    for process, path in includes:
        assert f"process {process} {{" in (WORKFLOWS / f"nextflow/{path}.nf").read_text()
