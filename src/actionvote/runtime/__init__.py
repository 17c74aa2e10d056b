"""What every stage needs: compiled kernels, safe files and workers."""
