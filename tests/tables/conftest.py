import warnings

import pytest

from logictree.runtime.errors import LogicTreeWarning


@pytest.fixture(autouse=True)
def _no_unexpected_notes():
    with warnings.catch_warnings():
        warnings.simplefilter("error", LogicTreeWarning)
        yield


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
