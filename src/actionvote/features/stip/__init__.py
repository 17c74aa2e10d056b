"""Harris3D space-time interest points, and the descriptors that the paper gives them."""
