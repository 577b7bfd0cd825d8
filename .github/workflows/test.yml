name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      # The runner has Docker and Chrome already.
      - run: sudo apt-get update && sudo apt-get install -y tmux redis-server zsh fish
      # As root, because one test mounts a small disk to fill it.
      - run: sudo --preserve-env env "PATH=$PATH" npm test
