import pytest

from minimaxroc.views.numerals import decimal, exact, label, percent


@pytest.mark.parametrize(
    ("share", "text"),
    [
        (0, "0.0%"),
        (1, "100.0%"),
        (1 / 16, "6.3%"),
        (0.0021, "0.21%"),
        (0.99998, "99.998%"),
        (0.9996, "99.96%"),
        (None, "NA"),
    ],
)
def test_only_all_reads_as_all_and_only_none_as_none(share, text):
    assert percent(share) == text


def test_a_guarantee_is_rounded_down():
    assert (percent(0.7659, down=True), percent(0.57, down=True)) == ("76.5%", "57.0%")


def test_an_imperfect_area_does_not_read_as_perfect():
    assert (decimal(0.99996), decimal(1.0)) == (">0.999", "1.000")


@pytest.mark.parametrize("value", [0.1 + 0.2, 1e-310, 1e22, 106.0, float("-inf")])
def test_a_threshold_reads_back(value):
    assert float(exact(value)) == value


def test_a_long_name_keeps_both_ends():
    short = label("start" + "x" * 100 + "end", 30)
    assert (len(short), short[:5], short[-3:]) == (30, "start", "end")
