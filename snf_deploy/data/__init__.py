"""Images, labelled folders, splits and metrics. Nothing here imports torch."""
