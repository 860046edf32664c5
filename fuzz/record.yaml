title: Messwerte
record:
  identifier: 7c1d3f0a-52be-4c8e-9a41-6e0b8d27f5c3
  targets: [report.json]
  language: ger
  abstract: Die Summe der Messwerte.
  statement: Die Eingangsdaten sind synthetisch.
  keywords: [Wald, Kohlenstoff]
  topics: [biota]
  published: 2025-03-01
  metadata_created: 2025-03-01T09:30:00Z
  period: {start: 2024-01-01, end: 2024-12-31}
  contact: {organisation: Example Survey, Inc., email: metadata@example.org}
  licence: CC0 1.0
  parent: 0b8d27f5-52be-4c8e-9a41-6e7c1d3f0ac3
  series: Jahreswerte
  level: dataset
  edition: 1.10
  frequency: annually
  thumbnail: https://data.example.org/sum.png
  translations:
    fre:
      title: Mesures
      abstract: La somme des mesures.
      statement: Les données d'entrée sont synthétiques.
      keywords: [forêt, carbone]
  distributions:
    - https://data.example.org/sum.json
    - {url: "https://data.example.org/sum.csv", format: CSV, name: sum.csv}
    - url: https://data.example.org/wms
      description: A map.
      function: information
      protocol: OGC:WMS
