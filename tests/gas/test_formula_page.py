import pandas as pd


def test_the_report_prints_the_formula_in_full(cli, folder):
    cli("gas-select wdbc.tsv -l diagnosis -k 2 --cv 2 --stable 2 --save m.json --formula f.tsv")
    assert cli("report wdbc.tsv --using m.json -o page.html").status == 0
    formula = pd.read_csv("f.tsv", sep="\t", dtype=str)
    page = (folder / "page.html").read_text()
    for number in [*formula["value"], *formula["low"].dropna()]:
        assert repr(float(number)) in page
