"""Training the TEMPS module on weak labels. The `temps-rag train` command is its interface."""
