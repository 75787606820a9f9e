# Written for the demo.
import numpy as np
from skimage import filters, io, measure

image = io.imread("data/blobs.png")
smooth = filters.gaussian(image, sigma=1)
labels = measure.label(smooth > filters.threshold_otsu(smooth))
areas = np.array([region.area for region in measure.regionprops(labels)])
print(np.heaviside(areas - 50, 1).sum())
