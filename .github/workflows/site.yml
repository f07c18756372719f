name: Test and publish

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: ubuntu-latest
    # Debian, whose Chromium and Firefox ./dev installs. Threads need more shared memory than a container's default.
    container:
      image: node:20-bookworm
      options: --shm-size=2g
    timeout-minutes: 60
    env:
      # Firefox refuses to run as root in a home that root does not own, which is what the runner supplies.
      HOME: /root
      STRIDELAB_CACHE: /var/cache/stridelab
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/cache@v4
        with:
          path: /var/cache/stridelab
          key: stridelab-${{ hashFiles('Cargo.lock', 'tools/install.sh') }}
      - run: ./dev test --full
      - uses: actions/upload-pages-artifact@v3
        with:
          path: dist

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
        uses: actions/deploy-pages@v4
