# Written for the demo.
import numpy as np
from PIL import Image
from scipy import ndimage
from skimage.filters import threshold_otsu

smooth = ndimage.gaussian_filter(np.asarray(Image.open("data/blobs.png"), dtype=float), sigma=1)
mask = smooth > threshold_otsu(smooth)
labels, count = ndimage.label(mask, ndimage.generate_binary_structure(2, 2))
areas = ndimage.sum_labels(mask, labels, range(1, count + 1))
print("Regions before filtering:", count)
print(int((areas >= 50).sum()))
