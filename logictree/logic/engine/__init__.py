"""The search that check, diff, verify and explain share.

Domains are cut into cells, so that a condition is a bit mask and a conjunction is a box. Bit sets
of boxes settle most questions, and a SAT solver settles the rest.
"""
