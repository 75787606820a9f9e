# Written for the demo.
import numpy as np
from skimage import filters, io, measure


def count_blobs(path, smallest=50):
    smooth = filters.gaussian(io.imread(path), sigma=1)
    labels = measure.label(smooth > filters.threshold_otsu(smooth), connectivity=2)
    _, areas = np.unique(labels[labels > 0], return_counts=True)
    return int((areas >= smallest).sum())


if __name__ == "__main__":
    print(count_blobs("data/blobs.png"))
