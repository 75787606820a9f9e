"""Draws data/blobs.png: 24 discs of which 3 pairs touch and 2 cross the border, and 6 specks."""

from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

SIZE = 256


def draw():
    random = np.random.RandomState(7)  # Its stream is the same in every NumPy release.
    rows, columns = np.mgrid[:SIZE, :SIZE]
    places = [(36 + 46 * row, 36 + 46 * column) for row in range(5) for column in range(5)]
    discs = []
    for number, place in enumerate(random.permutation(places)):
        row, column = place + random.randint(-4, 5, 2)
        if number < 3:
            discs += [(row, column - 8, 9, 200), (row, column + 8, 9, 200)]
        elif number < 19:
            discs.append((row, column, random.randint(7, 14), 125 if number < 6 else 200))
        else:
            discs.append((row, column, 2.5, 230))
    discs += [(2, 105, 10, 200), (151, SIZE - 3, 10, 200)]
    image = np.full((SIZE, SIZE), 30.0)
    for row, column, radius, brightness in discs:
        image[np.hypot(rows - row, columns - column) <= radius] = brightness
    image = ndimage.gaussian_filter(image, 1) + random.normal(0, 12, image.shape)
    return image.clip(0, 255).astype(np.uint8)


if __name__ == "__main__":
    Image.fromarray(draw()).save(Path(__file__).parent / "data" / "blobs.png")
