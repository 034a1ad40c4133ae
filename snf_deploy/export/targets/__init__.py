"""The export targets. Each is one file and one row here, with a runner in `runtime/engines`."""

from snf_deploy.export.targets import onnx, openvino, tensorrt

TARGETS = {"onnx": onnx.TARGET, "openvino": openvino.TARGET, "tensorrt": tensorrt.TARGET}
