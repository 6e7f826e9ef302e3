# The studies on public data. They need the network once, and are no part of the default pipeline:
#   dvc repro benchmarks/dvc.yaml
stages:
  public_data:
    desc: Download ANSUR II, the scans and the motions, then run the studies that read them
    wdir: ..
    always_changed: true
    cmd:
      - fleshfit download
      - python benchmarks/generate.py
      - python benchmarks/fit_real.py
      - python benchmarks/motion_loading.py
