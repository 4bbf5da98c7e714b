"""Rows that share a subject, against sums over the subjects written out."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from minimaxroc import DataError, auc, compare, gas_select, threshold


def visits(seed, subjects=14):
    random = np.random.default_rng(seed)
    patient = np.arange(subjects).repeat(random.integers(1, 6, subjects))
    label = np.where(random.random(len(patient)) < 0.2 * (seed % 2), 1 - patient % 2, patient % 2)
    table = pd.DataFrame({"patient": patient, "label": label})
    for name in "ab":
        values = random.normal(size=subjects)[patient] + random.normal(label)
        table[name] = np.where(random.random(len(patient)) < 0.1, np.nan, values.round(seed % 3))
    table["site"], table["w"] = random.choice(["x", "y"], len(patient)), random.random(len(patient))
    return table.sample(frac=1, random_state=seed)


def obuchowski(table, scores, weight=None):
    """The variance of one AUC, or of the difference of two. A missing score ranks last."""
    table = table.assign(w=table[weight] if weight else 1.0).fillna(-np.inf)
    positives, negatives = (table[table["label"] == side] for side in (1, 0))
    sums = 0
    for sign, score in zip((1, -1), scores):
        wins = (
            np.sign(
                np.subtract.outer(
                    *(side[score].clip(-99).to_numpy() for side in (positives, negatives))
                )
            )
            / 2
            + 0.5
        )
        shares = [side["w"].to_numpy() / side["w"].sum() for side in (positives, negatives)]
        area = shares[0] @ wins @ shares[1]
        placements = wins @ shares[1], shares[0] @ wins
        parts = [
            pd.Series((own - area) * share).groupby(side["patient"].to_numpy()).sum()
            for own, share, side in zip(placements, shares, (positives, negatives))
        ]
        sums = sums + sign * pd.concat(parts, axis=1).fillna(0)
    counts = np.array([side["patient"].nunique() for side in (positives, negatives, table)])
    products = [(sums[0] ** 2).sum(), (sums[1] ** 2).sum(), 2 * (sums[0] * sums[1]).sum()]
    return float(counts / (counts - 1) @ products)


@pytest.mark.parametrize(
    ("seed", "missing", "by", "weight"),
    list(product(range(4), ["drop", "worst"], [None, "site"], [None, "w"])),
)
def test_the_variance_is_obuchowskis(seed, missing, by, weight):
    table = visits(seed, 30)
    options = {"score": ["a", "b"], "missing": missing, "by": by, "weight": weight, "ci": "delong"}
    parts = [part for _, part in table.groupby(by)] if by else [table]
    found = auc(table, **options, direction="higher", confidence=0.6826894921370859)
    for row, (score, part) in zip(found.itertuples(), product("ab", parts), strict=True):
        part = part.dropna(subset=score) if missing == "drop" else part
        assert row.auc - row.auc_low == pytest.approx(obuchowski(part, [score], weight) ** 0.5)
    found = compare(table, **options, direction="higher")
    for row, part in zip(found.itertuples(), parts, strict=True):
        variance = obuchowski(part.dropna() if missing == "drop" else part, "ab", weight)
        assert row.statistic == pytest.approx(row.difference / variance**0.5)


def test_rows_that_the_table_lacks_are_subjects_of_their_own():
    table = visits(0, 30).dropna()
    lacking = pd.DataFrame({"patient": 100 + np.arange(25), "label": 0})
    total = {"total_negatives": int((table["label"] == 0).sum()) + 25}
    for command, options in (auc, {}), (compare, {}), (threshold, {"intervals": True}):
        listed = command(pd.concat([table, lacking]), score=["a", "b"], missing="worst", **options)
        pd.testing.assert_frame_equal(command(table, score=["a", "b"], **total, **options), listed)


RUNS = [
    (auc, {}),
    (auc, {"bootstrap": 50}),
    (compare, {}),
    (compare, {"bootstrap": 50}),
    (compare, {"between": "site"}),
    (threshold, {"intervals": True, "bootstrap": 50, "cv": 3}),
    (gas_select, {"k": 1, "cv": 3}),
]


@pytest.mark.parametrize(("command", "options"), RUNS)
def test_without_repeats_nothing_changes(command, options):
    table = visits(0, 40).drop_duplicates("patient")
    found = command(table, score=["a", "b"], **options)
    assert found.equals(command(table, score=["a", "b"], independent=True, **options))


@pytest.mark.parametrize(("command", "options"), RUNS)
def test_threads_change_nothing(command, options):
    runs = [command(visits(1, 40), score=["a", "b"], threads=n, **options) for n in (1, 2)]
    assert runs[0].equals(runs[1])


@pytest.mark.parametrize(
    ("command", "options", "column"),
    [
        (auc, {}, "auc"),
        (auc, {"bootstrap": 500}, "auc"),
        (compare, {}, "difference"),
        (compare, {"bootstrap": 500}, "difference"),
        (threshold, {"intervals": True}, "sensitivity"),
        (threshold, {"bootstrap": 500}, "threshold"),
    ],
)
def test_copies_of_each_row_add_no_confidence(command, options, column):
    once = visits(2, 200).dropna().drop_duplicates("patient")

    def width(table, **more):
        row = command(table, score=["a", "b"], **options, **more).iloc[0]
        return row[f"{column}_high"] - row[f"{column}_low"]

    assert width(pd.concat([once] * 9)) == pytest.approx(width(once), rel=0.2)
    assert width(pd.concat([once] * 9), independent=True) < 0.6 * width(once)


def test_a_subject_is_never_on_both_sides_of_a_fold():
    once = visits(2, 12).dropna().drop_duplicates("patient")
    columns, options = ["cv_sensitivity", "cv_specificity"], {"score": "a", "cv": 100}
    expected = threshold(once, **options, subject="patient", direction="higher")
    thrice = threshold(pd.concat([once] * 3), **options, direction="higher")
    assert thrice["sensitivity"][0] == expected["sensitivity"][0]
    left_out = [
        (
            row.label,
            row.a >= threshold(once.drop(row.Index), score="a", direction="higher")["threshold"][0],
        )
        for row in once.itertuples()
    ]
    rates = [
        np.mean([call == side for label, call in left_out if label == side]) for side in (1, 0)
    ]
    assert list(thrice[columns].iloc[0]) == pytest.approx(rates)


@pytest.mark.parametrize("name", ["Patient ID", "donor", "participant_id", "SUBJECT"])
def test_the_default_is_found_in_any_table(name, caplog):
    table = visits(0).reset_index(drop=True).rename_axis("id").reset_index()
    expected = auc(table, score="a", subject="patient")
    sheet = table[["id", "label", "patient"]].rename(columns={"patient": name})
    assert auc(table[["id", "a"]], labels=sheet).equals(expected)
    assert f'"{name}" are taken as one subject' in caplog.text


def test_else_the_key_of_a_join_is_the_subject():
    table = visits(0).rename(columns={"patient": "code"})
    sheet = table[["code", "label"]].drop_duplicates()
    assert auc(table[["code", "a"]], labels=sheet).equals(auc(table, score="a", subject="code"))


@pytest.mark.parametrize("options", [{"by": "subject"}, {"score": "subject"}, {"score": "evalue"}])
def test_a_column_with_another_use_is_not_the_subject(options):
    table = visits(1).rename(columns={"patient": "subject", "a": "score"})
    table = table.assign(evalue=1.0) if options.get("score") == "evalue" else table
    assert auc(table, **options).equals(auc(table, **options, independent=True))


def test_one_subject_in_a_class_gives_no_interval_and_repeats_no_guarantee():
    table = visits(0).query("label == 0 or patient == 1")
    row = auc(table, score="a").iloc[0]
    assert np.isnan([row["auc_low"], row["p_value"]]).all() and "under 2 subjects" in row["note"]
    assert np.isnan(threshold(visits(0), score="a", intervals=True)["guaranteed_accuracy"][0])


def test_a_tally_knows_only_that_a_subject_repeated(cli, folder):
    visits(0).to_csv("visits.csv", index=False)
    cli("tally visits.csv -s a -o repeated.parquet")
    row = cli("auc repeated.parquet").row
    assert row["auc"] == cli("auc visits.csv -s a").row["auc"]
    assert (row["auc_low"], row["p_value"]) == (None, None) and "tallies" in row["note"]
    assert cli("threshold repeated.parquet").out == cli("threshold visits.csv -s a").out
    assert cli("auc repeated.parquet --independent").row["auc_low"] > 0


def test_subjects_past_the_memory_limit_are_refused():
    table = pd.concat([visits(0)] * 1000)
    with pytest.raises(DataError, match="exceed --memory"):
        auc(table, score="a", memory="1M")
    assert len(threshold(table, score="a", memory="1M")) == 1


def subject_notice(cli, folder, **columns):
    columns |= {"score": range(24), "label": [n // 2 % 2 for n in range(24)]}
    rows = [columns, *zip(*columns.values())]
    (folder / "t.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    run = cli("auc t.csv -s score --format tsv")
    assert run.row["auc_low"] is not None
    return run.err


PAIRS = [n // 2 for n in range(24)]


@pytest.mark.parametrize(
    "name", ["PatientNo", "patient_code", "subject number", "donor-nr", "Patient No.", "donor.name"]
)
def test_other_names_of_a_subject(cli, folder, name):
    assert f'share "{name}"' in subject_notice(cli, folder, **{name: PAIRS})


def test_columns_that_are_not_the_subject(cli, folder):
    assert not subject_notice(cli, folder, pid=PAIRS, n_patients=PAIRS, patient_number=[24] * 24)
    others = {"patient_name": ["A", "B"] * 12, "patient_num": [2, 3] * 12}
    assert 'share "patient_id"' in subject_notice(cli, folder, **others, patient_id=PAIRS)
