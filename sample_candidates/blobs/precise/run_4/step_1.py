# Written for the demo.
from pathlib import Path

from skimage import filters, io, measure

image = io.imread("data/blobs.png")
smooth = filters.gaussian(image, sigma=1)
labels = measure.label(smooth > filters.threshold_otsu(smooth))
blobs = [region for region in measure.regionprops(labels) if region.area >= 50]
Path("final_result.txt").write_text(str(len(blobs)))
