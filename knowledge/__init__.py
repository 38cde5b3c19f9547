import os

# Read when NumPy is imported. On a busy host its own threads turn a small matrix job into seconds of waiting.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
