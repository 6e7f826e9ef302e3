# The patent's fit on real PyTorch3D, whose conda-forge build needs Python 3.9 and torch 2.0.
#   micromamba create -y -p .envs/pytorch3d -f environment-pytorch3d.yml
# fleshfit is not installed here: the main environment starts this one's Python with its own source on the path.
name: fleshfit-pytorch3d
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.9
  - pytorch3d=0.7.4
  - pytorch=2.0
  - numpy<2
  - numba
  - platformdirs
  - pyyaml
  - scipy
