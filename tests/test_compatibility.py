"""What a release offered is still there. tests/formats/test_model_files.py opens its files."""

import pytest

from tests.support.paths import ROOT
from tests.support.surface import surface


@pytest.mark.parametrize(
    "listing", sorted(ROOT.glob("tests/saved/surface-*.txt")), ids=lambda path: path.stem
)
def test_every_released_name_argument_default_and_flag_remains(listing):
    released = listing.read_text(encoding="utf-8").splitlines()
    assert len(released) > 1000
    assert sorted(set(released) - set(surface())) == []
