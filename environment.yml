# The same packages as `make setup`, for conda users: conda env create --file environment.yml
name: fleshfit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - pip
  - git
  - pip:
      - --constraint requirements.lock
      - --editable .[all]
