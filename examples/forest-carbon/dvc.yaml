stages:
  reproject:
    desc: Warp the biomass grid to an equal-area projection
    cmd: >-
      python src/reproject.py data/biomass.tif build/biomass.tif
      ${reproject.crs} ${reproject.resolution} ${reproject.resampling}
    deps: [data/biomass.tif, src/reproject.py]
    params: [reproject.crs, reproject.resolution, reproject.resampling]
    outs: [build/biomass.tif]

  clip:
    foreach: ${districts}
    do:
      desc: Cut out one district
      cmd: >-
        python src/clip.py build/biomass.tif data/districts.geojson
        ${item} build/${item}.tif
      deps: [build/biomass.tif, data/districts.geojson, src/clip.py]
      outs:
        - build/${item}.tif

  zonal:
    foreach: ${districts}
    do:
      desc: Sum the area and the biomass of one district
      cmd: python src/zonal.py build/${item}.tif build/${item}.json
      deps:
        - build/${item}.tif
        - src/zonal.py
      outs:
        - build/${item}.json

  factors:
    desc: Work out the carbon dioxide per tonne of biomass for each forest type
    cmd: python src/factors.py data/factors.csv build/factors.json
    deps: [data/factors.csv, src/factors.py]
    outs: [build/factors.json]

  report:
    desc: Apply the factors to each district
    cmd: python src/report.py data/districts.geojson build results
    deps:
      - build/centre.json
      - build/factors.json
      - build/north.json
      - build/south.json
      - data/districts.geojson
      - src/report.py
    outs: [results/carbon.gpkg, results/report.md]
    metrics:
      - results/metrics.json: {cache: false}
