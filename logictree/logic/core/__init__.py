"""What minimising, tree building and every proof share.

`space` cuts domains into cells, so that a conjunction is a cube, and `compiled` turns a model into
cubes. An `index` of them settles most queries; a `circuit` and a `sat` solver settle the rest.
Where attributes are computed, both have `links` rule out the cubes that no row is in.
"""
