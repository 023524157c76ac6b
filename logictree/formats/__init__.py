"""Models to and from files and other libraries. `registry.py` lists the files, by suffix."""
