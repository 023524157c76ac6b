"""The learner's hot loops, and the arrays that they work on. `runtime/kernels.py` compiles them."""
