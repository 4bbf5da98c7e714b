import json
import shutil
import subprocess

import numpy as np
import pytest

needs_multiqc = pytest.mark.skipif(not shutil.which("multiqc"), reason="MultiQC is not installed")


def built(folder):
    """The page that real MultiQC makes of qc/, and the lines of each plot in it."""
    offline = ["--no-version-check", "--no-megaqc-upload", "--no-ai"]
    subprocess.run(["multiqc", "--strict", *offline, "qc"], check=True, capture_output=True)
    data = json.loads((folder / "multiqc_data" / "multiqc_data.json").read_text())
    lines = {
        plot: {line["name"]: line["pairs"] for line in content["datasets"][0].get("lines", [])}
        for plot, content in data["report_plot_data"].items()
    }
    return (folder / "multiqc_report.html").read_text(), lines


def test_a_long_curve_is_kept_to_500_points_that_never_share_an_x(cli, folder, write):
    label = np.arange(5000) % 2
    write("t.tsv", {"score": np.random.default_rng(0).normal(label), "label": label})
    cli("report t.tsv --multiqc new/qc")
    content = json.loads((folder / "new/qc/minimaxroc_roc_mqc.json").read_text())
    x, y = np.transpose(content["data"]["score"])
    assert len(x) <= 500
    assert (np.diff(x) > 0).all()
    assert np.trapezoid(y, x) == pytest.approx(cli("auc t.tsv").row["auc"], abs=5e-4)


@needs_multiqc
def test_multiqc_keeps_the_steps_and_names_stay_text(cli, folder, hostile):
    options, scores = hostile
    assert cli(f"report {options} --multiqc qc").status == 0
    page, plots = built(folder)
    assert "<img src=x" not in page
    assert "Positive when" in page
    curves = [pairs for _, pairs in sorted(plots["minimaxroc_roc_plot"].items())]
    areas = [row["auc"] for row in cli(f"auc {options} --sort").rows]
    assert len(curves) == len(scores)
    for pairs, auc in zip(curves, areas):
        x, y = np.transpose(pairs)
        assert (np.minimum(np.diff(x), np.diff(y)) < 1e-8).all(), "a step became a diagonal"
        assert np.trapezoid(y, x) == pytest.approx(auc, abs=1e-6)


@needs_multiqc
def test_multiqc_draws_the_path_of_a_model(cli, folder):
    steps = cli("gas-select wdbc.tsv -l diagnosis -s 'mean *' -k 3 --save model.json").rows
    cli("report wdbc.tsv --using model.json --multiqc qc")
    held_out = built(folder)[1]["minimaxroc_model_plot"]["held out"]
    assert held_out == [[step["step"], step["cv_auc"]] for step in steps]
