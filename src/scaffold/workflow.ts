/** They leave the path of the program in `$CANARY`. */
export const installSteps = `      - uses: actions/setup-node@v5
        with:
          node-version: 24

      # By path, never through npx: on the npm registry, "canary" is an unrelated program.
      - name: Install canary
        run: |
          if [ -f package.json ]; then npm ci; fi
          if ! manifest=$(node -p 'require.resolve("canary-probe/package.json")' 2>/dev/null); then
            echo "::error::canary-probe is not a dependency here. Install it from its git URL or tarball, and commit package.json and package-lock.json."
            exit 1
          fi
          echo "CANARY=$(dirname "$manifest")/bin/canary.js" >> "$GITHUB_ENV"`;

export const secretLines = (names: string[]): string =>
  names.map((name) => `          ${name}: \${{ secrets.${name} }}`).join("\n");

/** The GitHub workflow that `canary init` writes. It passes on the named secrets and no others. */
export function workflow(configFile: string, secrets: string[]): string {
  return `# Probes ${configFile} every day, commits the history and publishes the findings on GitHub Pages.
name: canary

on:
  schedule:
    - cron: "17 6 * * *"
  workflow_dispatch:

concurrency:
  group: canary
  cancel-in-progress: false

permissions: {}

jobs:
  probe:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: write
    outputs:
      site: \${{ steps.site.outcome }}
    steps:
      - uses: actions/checkout@v5
        with:
          # The branch as it is now, so that a queued run sees the history of the one before it.
          ref: \${{ github.ref }}
${installSteps}

      # Red when a verdict changes or a provider cannot be measured. A known fault stays green.
      - name: Probe
        run: node "$CANARY" probe --config ${configFile} --fail-on change
        env:
${secretLines([...secrets, "CANARY_WEBHOOK_URL"])}

      # Every report can be rebuilt from this one file.
      - name: Commit history
        if: \${{ !cancelled() && hashFiles('reports/latest.json') != '' }}
        run: |
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          git add --force reports/history.json
          if git diff --cached --quiet; then exit 0; fi
          git commit --quiet --message "Record canary results"
          for attempt in 1 2 3; do
            git pull --quiet --rebase --autostash origin "$GITHUB_REF" && git push --quiet origin "HEAD:$GITHUB_REF" && exit 0
            sleep "$attempt"
          done
          exit 1

      - name: Upload the site
        id: site
        if: \${{ !cancelled() && hashFiles('reports/site/index.html') != '' }}
        uses: actions/upload-pages-artifact@v4
        with:
          path: reports/site

  # Also when the probes turned the run red: that is when there is news.
  publish:
    needs: probe
    if: \${{ !cancelled() && needs.probe.outputs.site == 'success' }}
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: \${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
`;
}
