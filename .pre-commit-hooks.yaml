- id: slipway-check
  name: slipway check
  description: Finds the mistakes that would make a Kubernetes deploy fail.
  entry: slipway check
  language: golang
  # Any file may be part of a chart, and a deleted one may still be needed.
  always_run: true
  pass_filenames: false
- id: slipway-diff
  name: slipway diff
  description: Fails on a change that Kubernetes, Helm or the platform would refuse, and on new mistakes.
  entry: slipway diff
  language: golang
  always_run: true
  pass_filenames: false
