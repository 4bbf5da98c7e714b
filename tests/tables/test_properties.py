"""One table in random layouts, and files of random bytes."""

import csv
import gzip
import io
from contextlib import suppress
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from minimaxroc.errors import DataError
from tests.tables.reading import read

NOTES = ["plain", "two words", "a,b", "a;b", 'say "so"', "5'", "é", "#7", "one\ntwo", "a\tb", "x|y"]
LABELS = [("0", "1"), ("-1", "1"), ("control", "Case"), ("FALSE", "TRUE")]


def random_rows(random):
    def score():
        return None if random.random() < 0.1 else round(random.gauss(0, 50), random.choice([1, 2]))

    return [(2.5, 1), (-1.5, 0)] + [(score(), n % 2) for n in range(random.choice([1, 9, 250]))]


def in_random_layout(rows, random):
    def sometimes():
        return random.random() < 0.3

    separator, ending = random.choice("\t,; "), random.choice(["\n", "\r\n", "\r"])
    decimal, labels = "," if sometimes() else ".", random.choice(LABELS)
    missing = random.choice(["NA", ".", "nan", "-" if separator == " " else ""])
    columns = ["id", *random.sample(["score", "label", "note", "depth"], 4)]
    cells = [
        {
            "id": f"s{number}",
            "score": missing if score is None else str(score).replace(".", decimal),
            "label": labels[side],
            "note": random.choice(NOTES).replace("\t", " " if separator == " " else "\t"),
            "depth": random.randrange(2000),
        }
        for number, (score, side) in enumerate(rows)
    ]
    quoting = csv.QUOTE_ALL if sometimes() else csv.QUOTE_MINIMAL
    tail = separator * 2 * sometimes()

    def line(values):
        writer = csv.writer(text := io.StringIO(), delimiter=separator, quoting=quoting)
        writer.writerow(values)
        return text.getvalue().removesuffix("\r\n") + tail

    header = random.choice([line(columns), line(["", *columns[1:]]), "#" + line(columns)])
    if not tail and sometimes():
        header = line(columns[1:])
    lines = ["## made by a tool"] * sometimes() + ["Table 1"] * (header[0] != "#") * sometimes()
    lines.append(header)
    for row in cells:
        lines += [random.choice(["", "# a note", " "])] * (random.random() < 0.05)
        lines.append(line(row[column] for column in columns))
    content = ("\ufeff" * sometimes() + ending.join(lines) + ending * sometimes()).encode()
    return gzip.compress(content) if sometimes() else content


@pytest.mark.parametrize("seed", range(150))
def test_one_table_in_any_layout(seed):
    random = Random(seed)
    rows = random_rows(random)
    content = in_random_layout(rows, random)
    block_bytes = random.choice([1 + len(rows) * 3, 1 << 20])
    options = {"block_bytes": block_bytes, "threads": random.choice([1, 2]), "row_names": "yes"}
    assert read(content, **options).rows == rows


def damaged(rows, random):
    """A known table with one of the slips that people and tools make. No number is changed."""
    separator = random.choice("\t,;")
    columns = ["id", *random.sample(["score", "label", "note", "depth"], 4)]
    lines = [columns] + [
        [
            {
                "id": f"s{number}",
                "score": "" if score is None else str(score),
                "label": str(side),
                "note": random.choice(["", "ok", "two words"]),
                "depth": random.choice(["", str(random.randrange(2, 2000))]),
            }[column]
            for column in columns
        ]
        for number, (score, side) in enumerate(rows)
    ]
    at = random.randrange(1, len(lines))
    match random.randrange(9):
        case 0:
            lines[at][0] += separator + random.choice(["5", "b", ""])
        case 1:
            lines[at][0] = random.choice("#!") + lines[at][0]
        case 2:
            lines[-1][0] = random.choice(["Mean", "sum", "Total"])
            if rows[-1][0] is None or len(rows) < 5:
                lines[-1][0] = "SUMO1"
        case 3:
            order = random.sample(range(5), 5)
            lines[at:] = [[line[i] for i in order] for line in [columns, *lines[at:]]]
        case 4:
            lines = [separator.join(line).rstrip(separator).split(separator) for line in lines]
        case 5:
            lines[1:] = [[*line, "ok"] for line in lines[1:]]
        case 6:
            lines[0] = [name.replace("note", "my note") for name in columns[1:]]
        case 7:
            lines[at].append("")
        case 8:
            lines[at][0] = random.choice(['"', 'a"', '\\"']) + lines[at][0]
    return "".join(separator.join(line) + "\n" for line in lines)


def test_a_damaged_table_gives_the_right_rows_or_a_refusal():
    answered = 0
    for seed in range(1500):
        random = Random(seed)
        rows = random_rows(random)[:20]
        with suppress(DataError):
            assert read(damaged(rows, random), score="score").rows == rows, seed
            answered += 1
    assert answered > 500


PIECES = [
    *(bytes([code]) for code in b'\t\t,,;| \n\n\n\r""#!01.-\0\xff'),
    *b"score label id NA 0.5 1,5 Total sep=; DefaultDirection #1.2\n2 \xef\xbb\xbf".split(b" "),
]
NOISE = st.lists(st.sampled_from(PIECES), max_size=30).map(b"".join)
STARTS = st.sampled_from(
    [
        b"",
        b"id,score,label\na,1,1\nb,2,0\n",
        b"id\tscore\tlabel\na\t1\t1\n",
        b"score label x\n1 0 a",
    ]
)
OPTIONS = st.sampled_from([
    {},
    {"all": True},
    {"header": True, "by": "@1"},
    {"no_header": True, "score": "@1", "label": "@2"},
    {"sep": " ", "multi": "mean"},
    {"transpose": True, "all": True},
    {"skip": 1, "where": "@1>0"},
])  # fmt: skip


@given(STARTS, NOISE, OPTIONS, st.sampled_from([3, 1 << 20]))
def test_any_bytes_give_rows_or_a_message(start, noise, options, block_bytes):
    with suppress(DataError):
        found = read(start + noise, block_bytes=block_bytes, **options)
        assert {row[-1] for row in found.rows} == {0, 1}


@given(NOISE, st.sampled_from(["labels", "positive_ids"]))
def test_any_bytes_as_the_truth_give_rows_or_a_message(noise, option):
    with suppress(DataError):
        options = {option: noise, "rest_negative": option != "labels"}
        assert len(read("id,score\n0,1\n1,2\n", **options).rows) <= 2
