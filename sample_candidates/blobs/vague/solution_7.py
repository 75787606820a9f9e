# Written for the demo.
from skimage import filters, io, measure

image = io.imread("data/blobs.png")
smooth = filters.gaussian(image, sigma=3)
print(measure.label(smooth > 0.55).max())
