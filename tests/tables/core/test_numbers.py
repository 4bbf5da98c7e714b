import math
import re
from decimal import Decimal

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from minimaxroc.results import Transforms
from minimaxroc.tables.core.numbers import NumberStyle, to_numbers
from tests.tables.reading import read, refusal, table


def column(*cells, separator="\t"):
    rows = [(cell, number % 2) for number, cell in enumerate(cells)]
    return table(f"score{separator}label\n", f"{{s}}{separator}{{y}}\n", rows)


def scores(*cells, separator="\t", **options):
    return [score for score, _ in read(column(*cells, separator=separator), **options).rows]


@pytest.mark.parametrize("token", ["", ".", "-", "NA", "n/a", "NaN", "NULL", "None", "#N/A"])
def test_missing(token):
    assert scores(token, 1, token, 2) == [None, 1, None, 2]


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["Inf", "-inf", "+1", ".5", "5.", "1E3"], {}, [math.inf, -math.inf, 1, 0.5, 5, 1000]),
        (["<LOD", "-999.0", "1"], {"na": ["<lod", "-999"]}, [None, None, 1]),
        (["1,234.5", "1,234,567", "1 234"], {}, [1234.5, 1234567, 1234]),
        (["1,234", "0,5", "1.234,5"], {}, [1.234, 0.5, 1234.5]),
        (["1,234", "2"], {"decimal": "."}, [1234, 2]),
        (["1,234", "2.345"], {"decimal": ","}, [1.234, 2345]),
        (["-2", "1"], {"abs": True}, [2, 1]),
        (["1e-450", "1e400", "100", "0"], {"log10": True}, [-450, 400, 2, -math.inf]),
        (["-1e-450", "-10"], {"log10": True, "abs": True}, [-450, 1]),
        (["1;.;3", ".;.", "5"], {"multi": "extreme"}, [3, None, 5]),
        (["1;.;3", "4|2"], {"multi": "extreme", "direction": "lower"}, [1, 2]),
        (["1;.;4", "0.5,1.5"], {"multi": "mean"}, [2.5, 1]),
        ([".;2;3", "4&1"], {"multi": "first"}, [2, 4]),
        (["-3;2", "1"], {"multi": "extreme", "abs": True}, [3, 1]),
    ],
)
def test_cells_become_scores(cells, options, expected):
    assert scores(*cells, **options) == expected


@pytest.mark.parametrize(
    ("cell", "options", "way_out"),
    [
        ("<LOD", {}, "--na"),
        ("<0.01", {}, "--na"),
        ("0x10", {}, "not a number"),
        ("0.9;0.7", {}, "--multi"),
        ("1;x", {"multi": "mean"}, "not a number"),
        ("1e-450", {}, "--log10"),
        ("1e-450", {"na": "0"}, "--log10"),
        ("1e400", {}, "--log10"),
        ("-1", {"log10": True}, "--abs"),
        ("1,234", {}, "--decimal"),
        ("NA", {"missing": "error"}, "--missing"),
    ],
)
def test_a_cell_that_is_not_one_double_stops_the_run(cell, options, way_out):
    message = refusal(column("7", cell, "8"), **options)
    assert f'line 3, column "score": "{cell}"' in message
    assert way_out in message


def test_a_point_may_group_thousands_where_semicolons_separate():
    assert "--decimal" in refusal(column("987", "1.234", separator=";"))


def test_another_columns_commas_do_not_make_thousands_decimals():
    assert "--decimal" in refusal("depths\tscore\tlabel\n3,4\t1,234\t1\n10,2\t999\t0\n")


def test_a_comma_under_multi_may_be_a_list_or_a_decimal():
    assert "one score or two" in refusal(column("1,5", "3"), multi="extreme")
    assert scores("1,5", "3", multi="extreme", decimal=".") == [5, 3]
    assert scores("1,5;1", "3", multi="extreme", decimal=",") == [1.5, 3]


def test_each_score_takes_its_own_extreme():
    found = read(
        "a\tb\tlabel\n1;2\t1;2\t1\n3\t3\t0\n", score=["b", "a"], lower="a", multi="extreme"
    )
    assert found.rows == [(2, 1, 1), (3, 3, 0)]


PIECES = [*"0019.,;-+eE x_", "inf", "nan", "NA", "e-400", "e400", "000", "\xa0", "\N{MINUS SIGN}"]
CELLS = st.one_of(
    st.lists(st.sampled_from(PIECES), max_size=7).map("".join).map(str.encode),
    st.floats().map(repr).map(str.encode),
    st.binary(max_size=4),
)
STYLES = st.builds(
    NumberStyle,
    st.sampled_from(".,"),
    st.booleans(),
    st.sampled_from([(), ("9",), ("x",)]),
    st.builds(Transforms, st.booleans(), st.booleans(), st.sampled_from([None, "extreme", "mean"])),
)


def converted(cells, style):
    values, flaws = to_numbers(pa.array(cells, pa.binary()), style)
    flaws = [0] * len(cells) if flaws is None else flaws.tolist()
    return ["flaw" if f else None if math.isnan(v) else v for v, f in zip(values.tolist(), flaws)]


@given(st.lists(CELLS, max_size=6), STYLES)
def test_a_cell_reads_the_same_whatever_is_beside_it(cells, style):
    assert converted(cells, style) == [converted([cell], style)[0] for cell in cells]


@given(CELLS)
def test_a_number_is_what_python_reads_and_nothing_else_is_one(cell):
    (value,) = converted([cell], NumberStyle())
    text = cell.decode(errors="replace").replace("\N{MINUS SIGN}", "-")
    if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,9})?", text, re.ASCII):
        fits = math.isfinite(float(text)) and (float(text) != 0 or Decimal(text) == 0)
        assert value == (float(text) if fits else "flaw")
    elif isinstance(value, float):
        assert value == float(re.sub(r"[,\s']", "", text))
