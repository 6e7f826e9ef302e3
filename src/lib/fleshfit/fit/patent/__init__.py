"""The fit of Mao and Xuan's patent, as published. It also runs on Python 3.9, beside PyTorch3D."""
