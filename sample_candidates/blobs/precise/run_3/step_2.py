# Written for the demo.
import pandas as pd
from skimage import filters, io, measure

image = io.imread("data/blobs.png")
smooth = filters.gaussian(image, sigma=1)
labels = measure.label(smooth > filters.threshold_otsu(smooth))
table = pd.DataFrame(measure.regionprops_table(labels, properties=["label", "area"]))
len(table[table["area"] >= 50])
