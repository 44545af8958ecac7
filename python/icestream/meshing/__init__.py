"""Meshes from outlines: icestream-mesh."""
