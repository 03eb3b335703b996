- id: gicomb-check
  name: gicomb check
  description: Check GlobalISel combiner rules for errors and lints.
  entry: gicomb check --only-rule-files
  language: python
  files: (Combine|[Rr]ules)[^/]*\.td$
  # One process reads a root once for all of its files.
  require_serial: true
