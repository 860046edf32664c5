stages:
  clean:
    desc: Sort the readings
    cmd: sort raw.txt > clean.txt
    deps: [raw.txt]
    outs: [clean.txt]
  scale:
    cmd: sh scale.sh ${factor} < clean.txt > scaled.txt
    deps: [clean.txt, scale.sh]
    params: [factor]
    outs: [scaled.txt]
  report:
    cmd: sh report.sh < scaled.txt > report.json
    deps: [scaled.txt, report.sh]
    metrics: [report.json]
  lineage:
    cmd: dvc-iso-lineage emit
    deps: [dvc.lock]
    frozen: true  # DVC alone skips it. With the plugin, it runs last.
  weigh: {cmd: python weigh.py, deps: [weigh.py], outs: [weighed.txt]}
  count: {cmd: cat weighed.txt weights.csv > count.txt, deps: [weighed.txt], outs: [count.txt]}
