"""SNF flows on timm backbones, their folds, and the checkpoint."""
