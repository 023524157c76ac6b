from itertools import combinations, pairwise

import numpy as np
import pytest

from logictree.drawing.palette import (
    CLASS_COLOURS,
    OTHER_CLASSES,
    class_colours,
    ink_on,
    luminance,
    scale_colour,
)

# Linear RGB as it is seen with each kind of dichromacy (Machado, Oliveira and Fernandes, 2009).
VISION = {
    "typical": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.434, 0.376, 0.190], [0.213, 0.715, 0.072], [0.018, 0.109, 0.873]])
SCALE = [scale_colour(step / 40) for step in range(41)]


def lab(colour, vision="typical"):
    levels = np.array(list(bytes.fromhex(colour[1:]))) / 255
    linear = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    x, y, z = np.cbrt(TO_XYZ @ np.clip(VISION[vision] @ linear, 0, 1))
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("vision", VISION)
def test_eight_classes_stay_apart_under_colour_blindness(vision):
    pairs = combinations([lab(colour, vision) for colour in CLASS_COLOURS[:8]], 2)
    assert min(np.linalg.norm(first - second) for first, second in pairs) > 20


@pytest.mark.parametrize(("classes", "least_step"), [(2, 30), (4, 10), (8, 7)])
def test_classes_stay_apart_in_grey(classes, least_step):
    assert np.diff(sorted(lab(colour)[0] for colour in CLASS_COLOURS[:classes])).min() > least_step


def test_the_scale_darkens_steadily():
    assert all(luminance(first) > luminance(second) for first, second in pairwise(SCALE))


def test_text_on_a_class_has_the_contrast_that_wcag_asks_for():
    for colour in [*CLASS_COLOURS, OTHER_CLASSES, *SCALE]:
        dark, light = sorted(map(luminance, (colour, ink_on(colour))))
        assert (light + 0.05) / (dark + 0.05) >= 4.5, colour


def test_the_least_important_of_many_classes_share_a_grey():
    assert class_colours(range(22)) == [OTHER_CLASSES] * 2 + list(CLASS_COLOURS)
