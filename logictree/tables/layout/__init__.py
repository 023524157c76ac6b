"""Finding the table in a file: its header, and the titles and totals around it."""
