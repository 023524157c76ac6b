"""A logarithm for the screen of weighted rows, which compiles inline and has no special cases."""

import numpy as np

from logictree.model.kernels import inlined_kernel

_STEP_BITS, _FRACTION_BITS = 10, 52
_FRACTION_MASK, _ONE = (1 << _FRACTION_BITS) - 1, 1023 << _FRACTION_BITS
_CENTRES = 1 + (np.arange(1 << _STEP_BITS) + 0.5) / (1 << _STEP_BITS)
_STEPS = np.column_stack([1 / _CENTRES, np.log2(_CENTRES)])
_LOG2_E = 1.4426950408889634


@inlined_kernel
def quick_log2(number: float) -> float:
    """Within 2⁻⁴⁵ of log2: the exponent, a table for the leading bits, and a Taylor series.

    >>> abs(quick_log2(10.0) - 3.321928094887362) < 2**-45
    True
    """
    bits = np.float64(number).view(np.int64)
    step = bits >> _FRACTION_BITS - _STEP_BITS & (1 << _STEP_BITS) - 1
    rest = np.int64(bits & _FRACTION_MASK | _ONE).view(np.float64) * _STEPS[step, 0] - 1
    series = rest * (_LOG2_E + rest * (rest * (_LOG2_E / 3) - _LOG2_E / 2))
    return float((bits >> _FRACTION_BITS) - 1023 + (_STEPS[step, 1] + series))
