"""The public functions: they accept paths and dataframes, and call the inner packages."""
