# Written for the demo.
import json

from skimage import filters, io, measure

image = io.imread("data/blobs.png")
smooth = filters.gaussian(image, sigma=1)
labels = measure.label(smooth > filters.threshold_otsu(smooth))
areas = measure.regionprops_table(labels, properties=["area"])["area"]
with open("final_result.json", "w") as file:
    json.dump(int((areas >= 50).sum()), file)
