# Written for the demo.
from skimage import feature, io

blobs = feature.blob_log(io.imread("data/blobs.png"), min_sigma=2, max_sigma=10, num_sigma=5, threshold=0.1)
print(len(blobs))
