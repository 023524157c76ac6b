"""Decision tables: sheets and DMN files to rule sets, and any model to a sheet or to DMN.

Every reader and writer goes through the one `DecisionTable` of `table.py`. Start at `reader.py`.
A sheet passes through `layouts` (a rule to a row), `roles` (inputs and outputs), `bands`, `truth`
and `doubts` before `sheet_reader` parses its cells. `to_rules` gives any table its meaning, and
`from_model` goes the other way.
"""
