# Written for the demo.
from scipy import ndimage
from skimage import io

_, count = ndimage.label(io.imread("data/blobs.png") > 128)
print(count)
