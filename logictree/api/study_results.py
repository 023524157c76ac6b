"""What the commands need to report on learning and on measuring."""

from logictree.model.values import plain_text
from logictree.study.measurements import Measurements
from logictree.study.sample import Sample, csv_bytes
from logictree.study.summaries import (
    agreement_lines,
    choices_text,
    held_out_lines,
    importance_lines,
    known_importances,
    size_text,
    training_and_test,
)
from logictree.study.working import root_step

__all__ = [
    "Measurements",
    "Sample",
    "agreement_lines",
    "choices_text",
    "csv_bytes",
    "held_out_lines",
    "importance_lines",
    "known_importances",
    "plain_text",
    "root_step",
    "size_text",
    "training_and_test",
]
