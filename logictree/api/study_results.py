"""What the `cases` command writes its rows with."""

from logictree.study.sample import Sample, csv_text


def csv_bytes(rows: Sample) -> bytes:
    return csv_text(rows).encode()
