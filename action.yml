name: tackroom
description: Prove on the real coding agents that a project's instructions, skills, hooks and servers take effect.
branding:
  icon: check-circle
  color: green

inputs:
  harnesses:
    description: The harnesses to install and run, with commas between, such as "claude,codex".
    required: true
  against:
    description: Fail only on what got worse since this revision. When empty, every fault fails.
    default: ${{ github.event.pull_request.base.sha }}
  sandbox:
    description: Run hooks and servers under bubblewrap. Switch it off only for code that you trust.
    default: "true"
  apply:
    description: Run `tackroom apply --frozen` first, for output that is not committed.
    default: "false"
  working-directory:
    description: The project's folder.
    default: .

runs:
  using: composite
  steps:
    - name: Install tackroom and the harnesses
      shell: bash
      env:
        HARNESSES: ${{ inputs.harnesses }}
      run: |
        read -r -a keys <<< "${HARNESSES//,/ }"
        if [ "${#keys[@]}" = 0 ]; then
          echo "::error::Name at least one harness in the input \"harnesses\"."
          exit 2
        fi
        cd "$GITHUB_ACTION_PATH"
        TACKROOM_HARNESS_DIR="$RUNNER_TEMP/tackroom-harnesses" node scripts/install-harnesses.mjs "${keys[@]}"
        npm ci --ignore-scripts --include=dev --no-audit --no-fund --loglevel=error
        npm run -s build

    - name: Install bubblewrap
      if: inputs.sandbox != 'false' && runner.os == 'Linux' && runner.environment == 'github-hosted'
      shell: bash
      run: |
        sudo apt-get update -qq
        sudo apt-get install -y -qq bubblewrap
        # Ubuntu lets no unprivileged program make a namespace. This machine is thrown away after the job.
        sudo sysctl -q -e kernel.apparmor_restrict_unprivileged_userns=0

    - name: Prove and test
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        HARNESSES: ${{ inputs.harnesses }}
        AGAINST: ${{ inputs.against }}
        SANDBOX: ${{ inputs.sandbox }}
        APPLY: ${{ inputs.apply }}
      run: |
        PATH="$RUNNER_TEMP/tackroom-harnesses/bin:$PATH"
        tackroom() { node "$GITHUB_ACTION_PATH/dist/cli.cjs" "$@"; }
        read -r -a keys <<< "${HARNESSES//,/ }"
        flags=(--harness "$(IFS=,; echo "${keys[*]}")" --format github)
        if [ "$SANDBOX" = false ]; then flags+=(--yes); else flags+=(--sandbox); fi

        compare=()
        if [ -n "$AGAINST" ]; then
          if ! git rev-parse --verify --quiet --end-of-options "$AGAINST^{commit}" > /dev/null; then
            depth=()
            if [ "$(git rev-parse --is-shallow-repository)" = true ]; then depth=(--depth=1); fi
            git fetch --quiet --no-tags "${depth[@]}" --end-of-options origin "$AGAINST"
            AGAINST=$(git rev-parse FETCH_HEAD)
          fi
          compare=("--against=$AGAINST")
        fi

        if [ "$APPLY" = true ]; then tackroom apply --frozen --yes; fi
        code=0
        tackroom prove "${flags[@]}" "${compare[@]}" || code=$?
        if compgen -G '.tackroom/tests/*.toml' > /dev/null; then
          tackroom test "${flags[@]}" || code=$?
        fi
        exit "$code"
