title: Hourly nitrogen dioxide at two synthetic sensors

sources:
  data/readings.csv:
    title: Raw sensor voltages (synthetic)
  data/calibration.csv:
    title: Calibration table (synthetic)

# The headline figure must come from a stage.
deliverables: [average.json]

# Rows are stamped with the code's version, so the code must be committed.
require:
  commit: true
