districts: [north, centre, south]

reproject:
  crs: EPSG:3035
  resolution: 100
  resampling: bilinear
