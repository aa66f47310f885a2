name: Test and publish

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/cache@v5
        with:
          path: |
            ~/.cache/gatherscope
            ~/.cargo/registry
            target
          key: ${{ runner.os }}-${{ hashFiles('Cargo.lock', 'scripts/tools.sh') }}
      # With micromamba, ./dev takes the Rust version that it names, so a new lint cannot fail an old commit.
      - uses: mamba-org/setup-micromamba@v3
      - run: echo "$HOME/micromamba-bin" >> "$GITHUB_PATH"
      - run: ./dev test
      - run: ./dev package
      - uses: actions/upload-artifact@v7
        with:
          name: release
          path: dist/gatherscope-*.tar.gz*
      - run: mkdir site && cp dist/gatherscope.html site/ && cp dist/gatherscope.html site/index.html
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site

  publish:
    if: github.event_name == 'push'
    needs: test
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5
