"""The looks that the network takes at the picture and at whoever moves."""
