"""Models as text, DOT, SVG and HTML, and results as plots."""
