name: canary
description: Check that LLM endpoints handle multi-turn tool calls correctly
branding:
  icon: check-circle
  color: yellow

inputs:
  args:
    description: Further arguments of `canary probe`, split at white space and not read by a shell
    default: ""
  out:
    description: The folder for history and reports
    default: reports
  fail-on:
    description: What fails the step, out of fail, change and never
    default: fail
  baseline:
    description: An earlier latest.json. The step then fails only for a new fail or a lost pass
    default: ""

outputs:
  exit-code:
    description: 0 for nothing unexpected, 1 for a fail or change, 2 for bad usage, 3 if a target ended in an error
    value: ${{ steps.probe.outputs.exit-code }}
  site:
    description: The folder that holds the static site
    value: ${{ inputs.out }}/site

runs:
  using: composite
  steps:
    # From this action's own source. The dependencies' install scripts stay off, as provider keys may be in reach.
    - name: Build canary
      shell: bash
      env:
        ACTION_PATH: ${{ github.action_path }}
      run: |
        cd "$ACTION_PATH"
        npm ci --include=dev --ignore-scripts --no-audit --no-fund
        npm run --silent build
    - name: Probe
      id: probe
      shell: bash
      env:
        ACTION_PATH: ${{ github.action_path }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_OUT: ${{ inputs.out }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_BASELINE: ${{ inputs.baseline }}
      run: |
        read -r -a args <<< "${INPUT_ARGS//$'\n'/ }"
        if [ -n "$INPUT_BASELINE" ]; then args+=(--baseline "$INPUT_BASELINE"); fi
        code=0
        node "$ACTION_PATH/bin/canary.js" probe --out "$INPUT_OUT" --fail-on "$INPUT_FAIL_ON" "${args[@]}" || code=$?
        echo "exit-code=$code" >> "$GITHUB_OUTPUT"
        exit "$code"
