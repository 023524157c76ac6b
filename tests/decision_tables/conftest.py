import pytest

import logictree as lt


@pytest.fixture
def loaded(tmp_path):
    """Load text as a file: `loaded("a,b\\n1,x", hit="first")`."""

    def load(text, suffix=".csv", **options):
        path = tmp_path / f"table{suffix}"
        path.write_text(text, encoding="utf-8")
        return lt.load(path, **options)

    return load
