stages:
  calibrate:
    desc: Apply each sensor's calibration
    # The wrapper measures the run, and gives the script an id to stamp its rows with.
    cmd: dvc-iso-lineage run -- python calibrate.py
    deps: [calibrate.py, data/readings.csv, data/calibration.csv]
    outs:
      # Kept between runs, so that a correction adds rows and the old values stay.
      - series.csv: {cache: false, persist: true}
  average:
    desc: Average the latest revision of each reading
    cmd: dvc-iso-lineage run -- python average.py
    deps: [average.py, series.csv]
    metrics:
      - average.json: {cache: false}
