import json

import numpy as np
import pytest

from minimaxroc import api, feedback


@pytest.fixture
def shards(folder):
    """Eight files, each with a title above its table."""
    header, *rows = (folder / "scores.tsv").read_text().splitlines()
    for number in range(8):
        lines = ["My study", "", header, *rows[number::8]]
        (folder / f"part{number}.tsv").write_text("\n".join(lines) + "\n")
    return [f"part{number}.tsv" for number in range(8)]


def test_files_share_a_notice_in_the_terminal_the_api_and_the_report(cli, shards, caplog):
    notice = f"{', '.join(shards[:6])} and 2 more: skipped 1 line above the table."
    api.auc(shards)
    assert caplog.messages == [notice]
    assert cli("auc", *shards).err == notice + "\n"
    report = cli("report -q --format json", *shards)
    assert (json.loads(report.out)["warnings"], report.err) == ([notice], "")


def test_a_waiting_notice_comes_before_an_error(cli, shards):
    notice, error = cli("auc -s absent", shards[0]).err.splitlines()[:2]
    assert "skipped 1 line" in notice
    assert error.startswith("error: ")


def test_notices_keep_their_order_and_silenced_ones_stay_out(caplog):
    with feedback.summed():
        feedback.notify_about("a", "b", before="filled: ")
        feedback.notify_about("b", "c", before="filled: ")
        feedback.notify("done.")
        feedback.notify_about("d", before="filled: ")
        with feedback.silenced():
            feedback.notify_about("e", before="filled: ")
    assert caplog.messages == ["filled: a, b, c.", "done.", "filled: d."]


def test_gaps_in_many_scores_are_summed_up_by_the_worst(cli, folder):
    values = np.where(np.arange(20)[:, None] <= np.arange(5), np.nan, np.arange(20)[:, None])
    table = np.column_stack([values, np.arange(20) % 2])
    np.savetxt(folder / "gaps.csv", table, "%g", ",", header="a,b,c,d,e,label", comments="")
    assert cli("auc gaps.csv -s '?'").err == (
        "left out as missing: up to 5 rows for each of 5 scores, most for e (2 positive, 3 "
        "negative), d (2 positive, 2 negative), c (1 positive, 2 negative).\n"
    )


def test_models_share_a_warning(cli):
    cli("gas-select wdbc.tsv -l diagnosis --keep 'mean texture' -k 1 --cv 0 --save m.json")
    assert cli("compare wdbc.tsv -l diagnosis --using m.json").err == (
        'warning: "m", "m:kept": fitted to these rows, so these are training figures.\n'
    )


CLINVAR = "annotated.vcf --labels clinvar.vcf -s REVEL"


def test_a_where_that_leaves_no_label_is_named(cli):
    run = cli(f"auc {CLINVAR} --where stars>=5")
    run.assert_fails(1, '"CLNSIG" has no rows left after --where stars>=5.')


def test_a_label_column_with_no_label(cli, folder):
    (folder / "t.csv").write_text("score,label\n1,NA\n2,NA\n")
    cli("auc t.csv").assert_fails(1, '"label" has no label in any of its 2 rows.')


def test_clinvars_variants_are_not_spoken_of_as_missed(cli):
    run = cli(f"auc {CLINVAR} --where REVEL<0.9")
    assert run.status == 0 and "not meeting --where" in run.err and "true variant" not in run.err


def test_common_rows_names_the_score_with_the_most_gaps(cli, folder):
    (folder / "t.csv").write_text("a,b,label\n1,1,0\n2,2,1\n3,,1\n4,,1\n,5,0\n")
    err = cli("auc t.csv --all --common-rows").err
    assert "3 rows (2 positive, 1 negative) lacking one of the scores of --common-rows." in err
    assert "b has the most gaps" in err


def test_the_only_score_taken_as_the_weight(cli, folder):
    (folder / "t.csv").write_text("score,label\n1,0\n2,1\n")
    for scores in "", "--all":
        cli(f"auc t.csv --weight score {scores}").assert_fails(1, '"score" was taken as the weight')
