# Each notebook is a stage. DVC does not follow imports: tests/pipeline/test_stages.py checks these lists.
stages:
  # Scans and their results are neither dependencies nor outputs, or their names and hashes would land in dvc.lock.
  your_scans:
    desc: Fit, simulate and report each new or changed scan in scans/
    cmd: python -m fleshfit.pipeline.lab
    always_changed: true

  01_body_model:
    desc: A body from a few numbers
    cmd: python -m fleshfit.pipeline.notebooks 01_body_model
    params: [model_file]
    deps:
      - notebooks/01_body_model.ipynb
      - data
      - src/lib/fleshfit/body
      - src/lib/fleshfit/core
      - src/lib/fleshfit/measure
      - src/lib/fleshfit/pipeline/reports.py
      - src/lib/fleshfit/view/model_figures.py
      - src/lib/fleshfit/view/raster.py
      - src/lib/fleshfit/view/render.py
    outs:
      - reports/01_body_model: {cache: false}

  02_triangulation:
    desc: From a cloud to its joints
    cmd: python -m fleshfit.pipeline.notebooks 02_triangulation
    params: [joints, triangulation]
    deps:
      - notebooks/02_triangulation.ipynb
      - data
      - src/lib/fleshfit/body
      - src/lib/fleshfit/core
      - src/lib/fleshfit/pipeline/reports.py
      - src/lib/fleshfit/scan
      - src/lib/fleshfit/view/raster.py
      - src/lib/fleshfit/view/render.py
      - src/lib/fleshfit/view/triangulation_figures.py
    outs:
      - reports/02_triangulation: {cache: false}

  03_measurements:
    desc: A tape that can be differentiated
    cmd: python -m fleshfit.pipeline.notebooks 03_measurements
    params: [model_file, generation]
    deps:
      - notebooks/03_measurements.ipynb
      - src/lib/fleshfit/body
      - src/lib/fleshfit/core
      - src/lib/fleshfit/fit
      - src/lib/fleshfit/measure
      - src/lib/fleshfit/pipeline/reports.py
      - src/lib/fleshfit/view/raster.py
      - src/lib/fleshfit/view/render.py
      - src/lib/fleshfit/view/tape_figures.py
    outs:
      - reports/03_measurements: {cache: false}

  04_chamfer_fit:
    desc: Fitting a body to a scan
    cmd: python -m fleshfit.pipeline.notebooks 04_chamfer_fit
    params: [model_file, fit, patent]
    deps:
      - notebooks/04_chamfer_fit.ipynb
      - data
      - src/lib/fleshfit/body
      - src/lib/fleshfit/core
      - src/lib/fleshfit/fit
      - src/lib/fleshfit/measure
      - src/lib/fleshfit/pipeline/reports.py
      - src/lib/fleshfit/scan
      - src/lib/fleshfit/view/raster.py
      - src/lib/fleshfit/view/render.py
    outs:
      - reports/04_chamfer_fit: {cache: false}

  05_flesh_layer:
    desc: The flesh layer
    cmd: python -m fleshfit.pipeline.notebooks 05_flesh_layer
    params: [model_file, layer]
    deps:
      - notebooks/05_flesh_layer.ipynb
      - src/lib/fleshfit/body
      - src/lib/fleshfit/core
      - src/lib/fleshfit/fit
      - src/lib/fleshfit/flesh
      - src/lib/fleshfit/measure
      - src/lib/fleshfit/pipeline/reports.py
      - src/lib/fleshfit/tissue
      - src/lib/fleshfit/view/layer_figures.py
      - src/lib/fleshfit/view/raster.py
      - src/lib/fleshfit/view/render.py
    outs:
      - reports/05_flesh_layer: {cache: false}

  06_material:
    desc: The material, and whether we solve it rightly
    cmd: python -m fleshfit.pipeline.notebooks 06_material
    params: [material]
    deps:
      - notebooks/06_material.ipynb
      - src/lib/fleshfit/body
      - src/lib/fleshfit/core
      - src/lib/fleshfit/flesh
      - src/lib/fleshfit/motion
      - src/lib/fleshfit/pipeline/reports.py
    outs:
      - reports/06_material: {cache: false}

  07_motion_variance:
    desc: Flesh in motion
    cmd: python -m fleshfit.pipeline.notebooks 07_motion_variance
    params: [model_file, layer, tissue, material, simulation]
    deps:
      - notebooks/07_motion_variance.ipynb
      - src/lib/fleshfit/body
      - src/lib/fleshfit/core
      - src/lib/fleshfit/fit
      - src/lib/fleshfit/flesh
      - src/lib/fleshfit/measure
      - src/lib/fleshfit/motion
      - src/lib/fleshfit/pipeline/reports.py
      - src/lib/fleshfit/tissue
      - src/lib/fleshfit/view/flesh_figures.py
      - src/lib/fleshfit/view/raster.py
      - src/lib/fleshfit/view/render.py
    outs:
      - reports/07_motion_variance: {cache: false}

  08_shape_dependent_tissue:
    desc: Tissue that suits the shape
    cmd: python -m fleshfit.pipeline.notebooks 08_shape_dependent_tissue
    params: [tissue_study]
    deps:
      - notebooks/08_shape_dependent_tissue.ipynb
      - src/lib/fleshfit/body
      - src/lib/fleshfit/core
      - src/lib/fleshfit/fit
      - src/lib/fleshfit/flesh
      - src/lib/fleshfit/measure
      - src/lib/fleshfit/motion
      - src/lib/fleshfit/pipeline/reports.py
      - src/lib/fleshfit/tissue
      - src/lib/fleshfit/view/raster.py
      - src/lib/fleshfit/view/render.py
      - src/lib/fleshfit/view/tissue_figures.py
    outs:
      - reports/08_shape_dependent_tissue: {cache: false}

  09_tissue_estimation:
    desc: Tissue from a 4D sequence
    cmd: python -m fleshfit.pipeline.notebooks 09_tissue_estimation
    params: [model_file, estimation, estimation_study]
    deps:
      - notebooks/09_tissue_estimation.ipynb
      - src/lib/fleshfit/body
      - src/lib/fleshfit/core
      - src/lib/fleshfit/flesh
      - src/lib/fleshfit/motion
      - src/lib/fleshfit/pipeline/reports.py
      - src/lib/fleshfit/scan
      - src/lib/fleshfit/tissue
      - src/lib/fleshfit/view/estimation_figures.py
      - src/lib/fleshfit/view/flesh_figures.py
      - src/lib/fleshfit/view/raster.py
      - src/lib/fleshfit/view/render.py
    outs:
      - reports/09_tissue_estimation: {cache: false}

  10_your_scan:
    desc: Your scan, from file to flesh
    cmd: python -m fleshfit.pipeline.notebooks 10_your_scan
    params: [model_file, fit, tissue, layer, material, simulation]
    deps:
      - notebooks/10_your_scan.ipynb
      - data
      - src/lib/fleshfit/body
      - src/lib/fleshfit/core
      - src/lib/fleshfit/fit
      - src/lib/fleshfit/flesh
      - src/lib/fleshfit/measure
      - src/lib/fleshfit/motion
      - src/lib/fleshfit/pipeline/exports
      - src/lib/fleshfit/pipeline/fit_output.py
      - src/lib/fleshfit/pipeline/lab
      - src/lib/fleshfit/pipeline/loads_file.py
      - src/lib/fleshfit/pipeline/reports.py
      - src/lib/fleshfit/pipeline/simulation_output.py
      - src/lib/fleshfit/pipeline/templates
      - src/lib/fleshfit/scan
      - src/lib/fleshfit/tissue
      - src/lib/fleshfit/view/fit_figures.py
      - src/lib/fleshfit/view/flesh_figures.py
      - src/lib/fleshfit/view/raster.py
      - src/lib/fleshfit/view/render.py
    outs:
      - reports/10_your_scan: {cache: false}

metrics:
  - reports/01_body_model/metrics.json
  - reports/02_triangulation/metrics.json
  - reports/03_measurements/metrics.json
  - reports/04_chamfer_fit/metrics.json
  - reports/05_flesh_layer/metrics.json
  - reports/06_material/metrics.json
  - reports/07_motion_variance/metrics.json
  - reports/08_shape_dependent_tissue/metrics.json
  - reports/09_tissue_estimation/metrics.json
  - reports/10_your_scan/metrics.json
