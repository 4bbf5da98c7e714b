import gzip
import io
import tracemalloc

import numpy as np
import pytest

from minimaxroc.tables.core import keys, memory
from minimaxroc.tables.text import streams
from tests.tables.reading import load, read, refusal

START = b"score\tlabel\n" + b"1\t1\n0\t0\n" * 150
MIB = 1 << 20


class EndlessLine(io.RawIOBase):
    given = 0

    def read(self, size):
        self.given += size
        return b"x" * size


@pytest.fixture
def peak_memory():
    tracemalloc.start()
    yield lambda: tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()


def test_an_endless_line_is_read_only_to_the_limit():
    source = EndlessLine()
    assert "line 1: longer than the limit of 64 MiB" in refusal(source)
    assert source.given <= 65 * MIB


def test_a_small_gzip_that_expands_to_a_huge_line(peak_memory):
    bomb = gzip.compress(START) + gzip.compress(b"x" * MIB) * 1000
    assert "line 302: longer than the limit" in refusal(bomb)
    assert peak_memory() < 200 * MIB


@pytest.mark.parametrize("start", [b"", START])
@pytest.mark.parametrize("separator", [b"\t", b" "])
def test_too_many_columns_are_refused_before_they_are_split(start, separator, peak_memory):
    content = (start + b"1\t" * 1_999_999 + b"1\n").replace(b"\t", separator)
    assert "2,000,000 columns; the limit is 1,000,000" in refusal(content)
    assert peak_memory() < 10 * len(content)


def test_a_cell_of_a_million_digits():
    content = START + b"1" + b"0" * 2_000_000 + b"\t1\n"
    assert len(refusal(content)) < 300
    assert read(content, log10=True).rows[-1] == (2_000_000, 1)


def test_a_group_for_every_row(monkeypatch):
    monkeypatch.setattr(keys, "MAX_GROUPS", 100)
    rows = [f"{number},1,{number % 2}\n" for number in range(101)]
    assert len(read("g,score,label\n" + "".join(rows[:100]), by="g").groups) == 100
    assert "limit of 100 groups" in refusal("g,score,label\n" + "".join(rows), by="g")


def test_a_matrix_that_cannot_fit(monkeypatch):
    monkeypatch.setattr(memory, "available_memory", lambda: 1 << 30)
    memory.check_fits(1 << 28, "It")
    with pytest.raises(ValueError, match=r"cannot fit in memory: it needs over 2\.0 GiB"):
        memory.check_fits(1 << 30, "It")


@pytest.mark.parametrize(("transpose", "listed"), [(False, 1), (True, 1), (True, 999)])
def test_a_matrix_is_read_in_under_three_times_its_size(transpose, listed, monkeypatch, request):
    monkeypatch.setattr(streams, "BLOCK_BYTES", 1 << 14)
    matrix = np.random.default_rng(0).integers(1000, 9999, (1000, 1000))
    lines = [["id", *(f"x{n}" for n in range(1000))]]
    lines += [[f"x{n}", *map(str, row)] for n, row in enumerate(matrix.tolist())]
    source = io.BytesIO("".join("\t".join(line) + "\n" for line in lines).encode())
    ids = [f"x{n}" for n in range(listed)]
    peak_memory = request.getfixturevalue("peak_memory")
    rows, _ = load([source], all=True, transpose=transpose, positive_ids=ids, rest_negative=True)
    assert peak_memory() < 3 * rows.scores.nbytes
    assert np.array_equal(rows.scores, matrix.T if transpose else matrix)


def test_comments_after_the_first_rows_are_not_held(peak_memory):
    comments = gzip.compress(b"# " + b"x" * 1000 + b"\n") * 100_000
    content = gzip.compress(b"score\tlabel\n1\t1\n") + comments + gzip.compress(b"0\t0\n")
    assert read(content).rows == [(1, 1), (0, 0)]
    assert peak_memory() < 40 * MIB
