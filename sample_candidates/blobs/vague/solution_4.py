# Written for the demo.
from scipy import ndimage
from skimage import feature, filters, io

smooth = filters.gaussian(io.imread("data/blobs.png"), sigma=1)
distance = ndimage.distance_transform_edt(smooth > filters.threshold_otsu(smooth))
centres = feature.peak_local_max(distance, min_distance=7, threshold_abs=4, exclude_border=False)
len(centres)
