# For .github/workflows in a project that Sinew builds. The repository needs these settings:
#   variables SINEW_DEB (a URL of the package) and SINEW_REMOTE (HOST:PORT of the team server)
#   secrets SINEW_WRITE_TOKEN and SINEW_READ_TOKEN
name: Animation
on: [push, pull_request]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    container: debian:12
    env:
      SINEW_DEB: ${{ vars.SINEW_DEB }}
      SINEW_REMOTE: ${{ vars.SINEW_REMOTE }}
    steps:
      - name: Install Sinew
        run: |
          apt-get update
          apt-get install -y --no-install-recommends ca-certificates curl git git-lfs
          curl -fsSL "$SINEW_DEB" -o /tmp/sinew.deb
          apt-get install -y --no-install-recommends /tmp/sinew.deb
      - uses: actions/checkout@v4
        with:
          lfs: true
      - name: Build, and run the scenarios
        env:
          # Only what has been merged fills the team's cache.
          SINEW_TOKEN: ${{ github.ref == 'refs/heads/main' && secrets.SINEW_WRITE_TOKEN || secrets.SINEW_READ_TOKEN }}
        run: sinew build --junit sinew.xml
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: sinew-report
          path: sinew.xml
