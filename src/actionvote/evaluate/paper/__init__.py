"""The experiments of Tran and Goh (VISAPP 2012), beside the figures that they published."""
