import gzip
import json
import re
import shutil
from dataclasses import fields
from itertools import pairwise
from pathlib import Path

import pytest

from minimaxroc import __version__
from minimaxroc.cli.command import NAMES, load
from minimaxroc.options.declare import declaration

WORKFLOWS = Path(__file__).parent.parent / "workflows"
MODULES = WORKFLOWS / "nextflow/modules/minimaxroc"
AWKWARD = """.a "b's" $(touch ran) *"""

needs_snakemake = pytest.mark.skipif(
    not shutil.which("snakemake"), reason="snakemake is not installed"
)


@needs_snakemake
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


@needs_snakemake
def test_snakemake_compares_predictors_and_grades_a_patient(shell, cli, folder):
    lines = (folder / "annotated.vcf").read_text().splitlines(keepends=True)
    (folder / "a patient's.vcf").write_text("".join(lines[:60]))
    more = {
        "patients": {"proband": "a patient's.vcf"},
        "options": {"evidence": "-s REVEL --bootstrap 50"},
    }
    (folder / "more.json").write_text(json.dumps(more))
    flow = WORKFLOWS / "snakemake"
    run = shell(
        f"snakemake -s '{flow}/Snakefile' --configfile '{flow}/variants.yaml' more.json -c 4"
    )
    assert run.status == 0, run.err

    truth = "annotated.vcf --labels clinvar.vcf --where 'stars>=1'"
    scores = "-s REVEL -s CADD_PHRED -s SIFT --lower SIFT --multi extreme"
    for name, line in {
        "predictors": f"auc {truth} {scores} --common-rows --sort",
        "comparisons": f"compare {truth} {scores} --reference REVEL",
        "bands": f"evidence {truth} -s REVEL --bootstrap 50 --save bands.json",
    }.items():
        assert (folder / f"results/{name}.tsv").read_text() == cli(line).out
    graded = gzip.decompress((folder / "results/graded/proband.vcf.gz").read_bytes()).decode()
    assert graded == cli("apply bands.json", "a patient's.vcf").out
    assert "MINIMAXROC_EVIDENCE=PP3_supporting" in graded


# Nextflow itself is not run: its staging and its substitutions are done here.


def module(name):
    return (MODULES / name.replace("-", "") / "main.nf").read_text()


def inputs(text):
    """Each file input of a module, in order, with the pattern that it is staged as."""
    return dict(re.findall(r'path[ (](\w+), stageAs: "(.*?)"', text))


def optional_inputs(name):
    return [key for key in inputs(module(name)) if key not in ("tables", "saved")]


def stage(name, **given):
    for key, files in given.items():
        for number, file in enumerate(files, 1):
            pattern = inputs(module(name))[key].replace("????", f"{number:04}")
            staged = Path(pattern.replace("*", Path(file).name))
            staged.parent.mkdir(exist_ok=True)
            staged.symlink_to(Path(file).resolve())


def render(name, block="script", args=""):
    values = {"prefix": "x", "task.cpus": "1", "args": args}
    script = re.search(rf'{block}:.*?"""(.*?)"""', module(name), re.DOTALL)[1]
    # Groovy would take any other dollar sign for one of its own variables.
    assert not re.search(r"(?<!\\)\$(?!\{)", script)
    script = re.sub(r"\\(.)|\$\{(.*?)\}", lambda found: found[1] or values[found[2]], script)
    return "set -u\n" + script


def words(shell, name, args=""):
    """What the module's shell passes to minimaxroc."""
    run = shell("minimaxroc() { printf '%s\\0' \"$@\"; }\n" + render(name, args=args))
    assert run.status == 0, run.err
    return run.out.split("\0")[:-1]


@pytest.mark.parametrize("block", ["script", "stub"])
@pytest.mark.parametrize("name", NAMES)
def test_a_nextflow_modules_shell_makes_its_outputs(shell, folder, name, block):
    stage(name, tables=[shutil.copy("scores.tsv", "a table.tsv")])
    if name == "apply":
        stage(name, saved=["rule.json"])
    run = shell(render(name, block, "--between site" if name == "compare" else ""))
    assert run.status == 0, run.err
    promised = re.findall(r'path\("\*(.*)"\), emit: \w+$', module(name), re.MULTILINE)
    assert promised
    assert all(bool((folder / f"x{end}").read_bytes()) == (block == "script") for end in promised)


@pytest.mark.parametrize("name", NAMES)
def test_a_nextflow_module_passes_every_file_that_its_command_reads(shell, folder, name):
    command = load(name)
    read = {field.name for field in fields(command.options) if declaration(field).path == "read"}
    keys = optional_inputs(name)
    assert set(keys) == read - {command.argument, *command.refused}
    order = ["labels", "positive_ids", "negative_ids", "negatives", "using", "population"]
    assert keys == order[: len(keys)]

    (folder / AWKWARD).touch()
    stage(name, tables=["scores.tsv"], **dict.fromkeys(keys, (AWKWARD, AWKWARD)))
    passed = words(shell, name, "-x no*match")
    assert [pair for pair in pairwise(passed) if AWKWARD in pair[1]] == [
        (f"--{option}", f"{option}.{number:04}/{AWKWARD}")
        for option in sorted(key.replace("_", "-") for key in keys)
        for number in (1, 2)
    ]
    assert "no*match" in passed
    assert not (folder / "ran").exists()


@pytest.mark.parametrize(
    ("name", "table", "files", "args"),
    [
        ("threshold", "scores.tsv", {"using": "rule.json"}, ""),
        ("auc", "prs.profile", {"labels": "phenotypes.tsv"}, "-l status --by ancestry"),
        (
            "roc",
            "screen.tsv",
            {"positive_ids": "essential.txt", "negative_ids": "nonessential.txt"},
            "-s 'neg|lfc' --direction lower",
        ),
        (
            "evidence",
            "annotated.vcf",
            {"labels": "clinvar.vcf", "population": "annotated.vcf"},
            "-s REVEL --bootstrap 50",
        ),
    ],
)
def test_staged_files_give_the_commands_own_answer(shell, cli, folder, name, table, files, args):
    stage(name, tables=[table], **{key: [file] for key, file in files.items()})
    run = cli("", *words(shell, name, args))
    assert run.status == 0, run.err
    options = " ".join(f"--{key.replace('_', '-')} {file}" for key, file in files.items())
    assert (folder / f"x.{name}.tsv").read_text() == cli(f"{name} {table} {options} {args}").out


def test_every_nextflow_module_sends_its_version_to_the_topic(shell):
    output = r"val\('minimaxroc'\), eval\('(.*)'\), topic: versions, emit: versions_minimaxroc"
    (command,) = {re.search(output, module(name))[1] for name in NAMES}
    assert shell(command).out == f"{__version__}\n"


def test_the_nextflow_pipeline_gives_each_process_its_inputs():
    pipeline = (WORKFLOWS / "nextflow/main.nf").read_text()
    includes = re.findall(r"include \{ (\w+) +\} from '(.*)'", pipeline)
    calls = dict(re.findall(r"(MINIMAXROC_\w+)\((.*?)\)\n(?=\n|    \w)", pipeline, re.DOTALL))
    assert {process for process, _ in includes} == set(calls)
    for process, path in includes:
        text = (WORKFLOWS / f"nextflow/{path}.nf").read_text()
        assert f"process {process} {{" in text
        for key, given in zip(inputs(text), calls[process].split(","), strict=True):
            assert key == "tables" or given.strip() in ("[]", f"filesOrNone(params.{key})")
