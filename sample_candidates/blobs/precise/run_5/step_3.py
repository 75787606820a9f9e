# Written for the demo.
import matplotlib.pyplot as plt
from skimage import filters, io, measure

image = io.imread("data/blobs.png")
smooth = filters.gaussian(image, sigma=1)
labels = measure.label(smooth > filters.threshold_otsu(smooth))
count = sum(region.area >= 50 for region in measure.regionprops(labels))
plt.imshow(labels)
plt.title(f"{count} blobs")
plt.savefig("labels.png")
print(count)
