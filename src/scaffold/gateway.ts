// What `canary init --gateway` writes.

import { schemaFile } from "./starter.ts";
import { installSteps, secretLines } from "./workflow.ts";

export const baselineFile = "canary-baseline.json";

export const defaultGateway = { baseUrl: "http://127.0.0.1:4000/v1", models: ["gemini-3.8-flash"] };

export function gatewayConfig({ baseUrl, models }: typeof defaultGateway): string {
  return `# yaml-language-server: $schema=${schemaFile}

# canary plays every vendor here during a run. Make http://127.0.0.1:8787 the gateway's upstream, with any key.
# For a gateway in a container, write 0.0.0.0:8787.
simulateUpstream: 8787

providers:
  # Add an entry for each protocol that the gateway takes in, and a model for each upstream that it talks to.
  gateway:
    baseUrl: ${JSON.stringify(baseUrl)}
    models: ${JSON.stringify(models)}
    # dialect: anthropic # if it is not openai-chat
    # apiKeyEnv: GATEWAY_KEY
`;
}

interface Gate {
  configFile: string;
  /** Answers once the gateway is up, with any status. */
  address: string;
  /** The shell command that starts the gateway. */
  start: string;
  secrets: string[];
}

export function gateWorkflow({ configFile, address, start, secrets }: Gate): string {
  const env = secrets.length > 0 ? `        env:\n${secretLines(secrets)}\n` : "";
  return `# Fails a pull request that gives the gateway a new fault, or costs it a pass that ${baselineFile} has.
name: canary gate

on: pull_request

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
${installSteps}

      # Build the gateway before this step, if it needs that.
      - name: Start the gateway
        env:
          START: ${JSON.stringify(start)}
          ADDRESS: ${JSON.stringify(address)}
        run: |
          if [ -z "$START" ]; then
            echo "::error::Set START in this workflow to the command that starts the gateway."
            exit 1
          fi
          bash -c "$START" > gateway.log 2>&1 &
          if ! curl --silent --output /dev/null --max-time 10 --retry 120 --retry-delay 1 --retry-all-errors "$ADDRESS"; then
            cat gateway.log
            echo "::error::The gateway did not answer at $ADDRESS."
            exit 1
          fi

      # Until a baseline is committed, every fail counts.
      - name: Probe
        run: |
          if [ -f ${baselineFile} ]; then set -- --baseline ${baselineFile}; fi
          node "$CANARY" probe --config ${configFile} "$@"
${env}
      - name: Keep the reports
        if: \${{ !cancelled() && hashFiles('reports/latest.json') != '' }}
        uses: actions/upload-artifact@v4
        with:
          name: canary
          path: reports
`;
}
