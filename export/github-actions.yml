# For your own repository, as .github/workflows/parity.yml. It fails when the bundle that you ship no longer agrees
# with its checkpoint, on your images and with the runtime that you pin.
name: Parity

on: [push, pull_request]

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          lfs: true
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      # That file names snf-deploy[train,openvino] and where it comes from, and pins openvino.
      - run: pip install --requirement requirements.txt
      - uses: actions/cache@v4
        with:
          path: ~/.cache/huggingface
          key: backbone-${{ hashFiles('run.pt') }}
      - run: snf verify run.openvino --checkpoint run.pt --data test-photos/
