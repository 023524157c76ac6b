"""Models to and from JSON."""
