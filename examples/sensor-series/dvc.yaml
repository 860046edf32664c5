stages:
  calibrate:
    desc: Apply each sensor's calibration
    # The script stamps its rows with LINEAGE_RUN_ID, which the plugin sets.
    cmd: python calibrate.py
    deps: [calibrate.py, data/readings.csv, data/calibration.csv]
    outs:
      # Kept between runs, so that a correction adds rows and the old values stay.
      - series.csv: {cache: false, persist: true}
  average:
    desc: Average the latest revision of each reading
    cmd: python average.py
    deps: [average.py, series.csv]
    metrics:
      - average.json: {cache: false}
  daily:
    desc: Give each sensor's mean for each day
    cmd: python daily.py
    deps: [daily.py, series.csv]
    outs: [daily.csv]
