title: Scaled readings
dialect: 19115-2
processor: {organisation: Example Survey, email: data@example.org}
sources:
  raw.txt: {title: Field readings, licence: CC0-1.0, role: source}
deliverables: [report.json]
severity: {missing-file: note}
require: {stages: [scale], commit: true, params: [factor]}
mask: {patterns: ['site-\d+'], exempt: [page_token]}
identity: false
