"""The default features: histograms of shape and flow, sampled on whatever moves."""
