"""The commands icestream-plot and icestream-mesh."""
