"""The learner's hot loops, and the arrays that they work on. `model/kernels.py` compiles them."""
