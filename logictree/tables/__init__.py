"""Files and dataframes to typed columns."""
