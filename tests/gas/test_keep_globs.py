from tests.gas import plain


def test_keep_takes_globs_in_either_table(cli):
    table = plain.frame(*plain.cohort("normal", 60, 6, 0)).rename_axis("id")
    table = table.rename(columns={"f0": "PC1", "f2": "PC2"})
    table.to_csv("whole.csv")
    table[["PC1", "PC2", "label"]].to_csv("sheet.csv")
    table.filter(like="f").to_csv("matrix.csv")
    named = cli("gas-select whole.csv -k 1 --keep PC1 --keep PC2").rows
    assert [row["feature"] for row in named[:2]] == ["PC1", "PC2"]
    assert cli("gas-select whole.csv -k 1 --keep 'PC*'").rows == named
    assert cli("gas-select matrix.csv --labels sheet.csv -k 1 --keep 'PC*'").rows == named
    cli("gas-select whole.csv --keep 'lab*'").assert_fails(1, "lab*")
    cli("gas-select whole.csv --keep 'Q*'").assert_fails(1, "Q*")
