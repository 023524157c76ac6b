"""Files and dataframes to cells."""
