# Written for the demo.
import numpy as np
from scipy import ndimage
from skimage import filters, io

smooth = ndimage.gaussian_filter(io.imread("data/blobs.png").astype(float), 1)
labels, _ = ndimage.label(smooth > filters.threshold_otsu(smooth), structure=np.ones((3, 3)))
areas = np.bincount(labels.ravel())[1:]
print(np.count_nonzero(areas >= 50))
