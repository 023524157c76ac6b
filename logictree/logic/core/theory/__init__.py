"""Arithmetic and text for z3, which is imported only here.

`terms` and `texts` state what columns and expressions mean, and `rows` asks for a row. Only
`links` calls them.
"""
