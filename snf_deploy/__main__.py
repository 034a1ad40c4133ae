"""`python -m snf_deploy` is `snf`, for launchers such as torchrun."""

from snf_deploy.cli.app import main

main()
