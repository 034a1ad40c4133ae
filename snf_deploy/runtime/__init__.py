"""Running a bundle. Nothing here imports torch."""

from snf_deploy.runtime.classifier import Classifier, Prediction

__all__ = ["Classifier", "Prediction"]
