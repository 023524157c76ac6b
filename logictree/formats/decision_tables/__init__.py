"""Decision tables: sheets and DMN files to rule sets, and any model to a sheet or to DMN.

Every reader and writer goes through the one `DecisionTable` of `table.py`.
"""
