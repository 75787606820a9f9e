# Written for the demo.
from skimage import filters, io, measure

image = io.imread("data/blobs.png")
print(measure.label(image > filters.threshold_otsu(image)).max())
