"""Fine-tune an image classifier with SNF adapters and export verified engines."""

import os

# The vendors read these when they are imported, and report usage by default.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("OPENVINO_TELEMETRY_OPTOUT", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
