"""Finished work, kept by model, options and video, so that none of it is done twice."""
