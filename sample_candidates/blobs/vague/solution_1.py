# Written for the demo.
from skimage import filters, io, measure

image = io.imread("data/blobs.png")
smooth = filters.gaussian(image, sigma=1)
labels = measure.label(smooth > filters.threshold_otsu(smooth))
print(labels.max())
