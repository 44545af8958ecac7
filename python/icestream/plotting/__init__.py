"""Pictures of results: icestream-plot."""
