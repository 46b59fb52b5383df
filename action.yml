name: Slipway
description: Finds the mistakes that would make a Kubernetes deploy fail, and shows what a change will do.
inputs:
  command:
    description: check or diff
    default: check
  args:
    description: Paths and flags, split at white space
    default: ""
  base:
    description: What diff compares with; by default the pull request's base, or the commit before a push
    default: ""
  chart-hosts:
    description: The hosts from which to vendor the locked charts first, split at white space
    default: ""
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false
    - shell: bash
      run: go -C "$GITHUB_ACTION_PATH" build -o "$RUNNER_TEMP/slipway/" ./cmd/slipway
    - shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        ARGS: ${{ inputs.args }}
        BASE: ${{ inputs.base || github.event.pull_request.base.sha || github.event.before }}
        CHART_HOSTS: ${{ inputs.chart-hosts }}
      run: PATH="$RUNNER_TEMP/slipway:$PATH" bash "$GITHUB_ACTION_PATH/scripts/action"
