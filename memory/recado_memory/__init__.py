"""What Recado remembers. Every read and write is bound to an audience."""

import os

# Set before numpy loads. Its idle threads would spin, and our matrices are small.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
