"""The pretrained network of the appearance preset: pictures in, a vector for each patch out."""
