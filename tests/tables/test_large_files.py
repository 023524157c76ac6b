"""Reading in bulk and in batches gives just what reading cell by cell does."""

import csv
import random
import warnings

import polars as pl
import pytest

import logictree as lt
from logictree.api.prediction import predicted_file
from logictree.api.reading import read_examples
from logictree.tables.sources import bulk, chunks, delimited, frames, records
from logictree.tables.sources.chunks import records_of
from tests.tables.helpers import contents, csv_rows

ODD_CELLS = [
    *["", " ", '""', "NA", "nan", "inf", "007", " 007", '"08"', "-01", "12x", " 3", "3 ", '"4"'],
    *["1.234", '"1,234"', "1,5", "1e3", "1e999", "9007199254740993", "-999", "true", "x^", "é"],
    *['"a,b"', '"a;b"', '"a\nb\nc"', '"a""b"', 'a"b', '"a"b"c"', ' "a"', '"a" ', '"open', "1;2"],
]
ODD_LINES = ["", "  ", ",,,", ";;;", " , , , ", "1,2", "1,2,a,p,", "1,2,a,p,q", "Total,9,,"]


@pytest.fixture
def in_small_blocks(monkeypatch):
    def shrink(characters=120):
        monkeypatch.setattr(delimited, "SAMPLE_ROWS", 12)
        monkeypatch.setattr(records, "SAMPLE_ROWS", 2)
        monkeypatch.setattr(delimited, "CHUNK_CHARACTERS", characters)
        monkeypatch.setattr(delimited, "BULK_BYTES", 30)
        monkeypatch.setattr(bulk, "CACHED_BYTES", 16)
        monkeypatch.setattr(bulk, "_GLANCE_ROWS", 3)
        monkeypatch.setattr(frames, "BATCH_CELLS", 30)

    return shrink


def awkward_file(seed):
    """Clean first rows, as settle the layout, then a few odd cells and lines."""
    chance = random.Random(seed)
    separator, decimal = chance.choice([",.", ",.", ";,", ";.", "\t."])
    rows = [
        [str(chance.randrange(50)), f"{n}{decimal}5", chance.choice("abc"), chance.choice("pq")]
        for n in range(40)
    ]
    for _ in range(chance.randrange(3)):
        chance.choice(rows[12:])[chance.randrange(4)] = chance.choice(ODD_CELLS)
    lines = [separator.join(row) for row in [["n", "x", "c", "y"], *rows]]
    if chance.random() < 0.3:
        lines.insert(chance.randrange(13, 42), chance.choice(ODD_LINES))
    options = chance.choice([{}, {}, {"missing": ["-999", "inf", "12x"]}, {"skip_lines": 30}])
    return "\n".join(lines) + chance.choice(["", "\n", "\n\n"]), options


def outcome(path, options):
    with warnings.catch_warnings(record=True) as notes:
        warnings.simplefilter("always")
        try:
            examples = read_examples(path, **options)
        except lt.LogicTreeError as error:
            return str(error)
    place = examples.inputs.place(examples.rows - 1)
    return contents(examples), place, [str(note.message) for note in notes]


@pytest.mark.parametrize("seeds", [range(25), pytest.param(range(25, 500), marks=pytest.mark.slow)])
@pytest.mark.slow
def test_bulk_reading_agrees_with_careful_reading(seeds, saved, in_small_blocks, monkeypatch):
    for seed in seeds:
        text, options = awkward_file(seed)
        path = saved(text)
        in_small_blocks()
        in_bulk = outcome(path, options)
        monkeypatch.setattr(delimited, "CHUNK_CHARACTERS", 10**6)
        monkeypatch.setattr(delimited, "BULK_BYTES", 10**6)
        assert in_bulk == outcome(path, options), text


def test_regular_lines_do_take_the_bulk_path():
    (chunk,) = chunks.chunks_of(['x^,1.5,"a,""b"""\nq,,\n'], ",")
    read = bulk.bulk_of(chunk, 3, {1}, ".")
    assert read.parsed.rows() == [("x^", 1.5, 'a,"b"'), ("q", None, None)]


@pytest.mark.parametrize("separator", [",", "\t", "§", "^"])
def test_cells_are_those_that_the_csv_module_finds(separator):
    chance, compared = random.Random(separator), 0
    for _ in range(100):
        text = "".join(chance.choices(["a", "é", '"', '"', " ", "\n", separator], k=14)) + "\n"
        lines = text.splitlines(keepends=True)
        try:
            found = [r for each in chunks.chunks_of(lines, separator) for r in records_of(each)]
        except lt.LogicTreeError:  # A quote that is not closed.
            continue
        ours = [[(cell or "").strip() for cell in record.cells] for record in found]
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        theirs = [[cell.strip() for cell in row] for row in rows]
        assert list(filter(any, ours)) == list(filter(any, theirs)), text
        compared += 1
    assert compared > 30


RULES = """
attribute hue: {blue, red} default red
attribute x: number or missing
if hue = red and x > 50 then 1 else 0
"""


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_batches_give_every_row_and_one_note_per_column(suffix, tmp_path, in_small_blocks):
    frame = pl.DataFrame(
        {
            "hue": ["red", "blue", "pink", "red"] * 25,
            "x": [str(n) if n % 10 else "NA" for n in range(100)],
        }
    )
    path = tmp_path / f"rows.{suffix}"
    getattr(frame, f"write_{suffix}")(path)
    in_small_blocks()
    with pytest.warns(lt.LogicTreeWarning) as notes:
        pieces = list(predicted_file([lt.parse(RULES)], path, "default", False, False, False))
    assert len(pieces) > 4
    assert csv_rows(b"".join(pieces).decode()) == [["hue", "x", "prediction"]] + [
        [hue, x, str(int(hue != "blue" and x != "NA" and int(x) > 50))] for hue, x in frame.rows()
    ]
    assert [str(note.message).split(" with")[0] for note in notes] == ["x: 10 rows", "hue: 25 rows"]


@pytest.mark.parametrize(
    ("last", "message"),
    [("01/31/2024", r"row 61 \(line 62\).*order"), ("soon", r"row 61 \(line 62\).*not a date")],
)
def test_later_batches_keep_the_convention_and_the_count(last, message, saved, in_small_blocks):
    path = saved("day\n" + "31/01/2024\n" * 20 + "02/01/2024\n" * 40 + last)
    in_small_blocks()
    with pytest.raises(lt.LogicTreeError, match=message):
        list(predicted_file([lt.parse("day < 2024-01-15")], path, "default", False, False, False))
