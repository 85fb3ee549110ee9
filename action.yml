name: sitekeep snapshots
description: Photographs a site's build, and compares it with that of the merge base or with a baseline.
inputs:
  site:
    description: The folder that the site is built into.
    required: true
  build:
    description: The shell command that builds the site. Without a baseline it is also run on the merge base.
    required: true
  baseline:
    description: A folder of approved pictures in the repository, to compare with in place of the merge base.
    default: ""
  config:
    description: A sitekeep.toml in the repository, with screens, masks and scenarios.
    default: ""
runs:
  using: composite
  steps:
    - name: Photograph and compare
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/compare-builds"'
      env:
        SITE: ${{ inputs.site }}
        BUILD: ${{ inputs.build }}
        BASELINE: ${{ inputs.baseline }}
        CONFIG: ${{ inputs.config }}
        BASE: ${{ github.event.pull_request.base.sha || 'HEAD^' }}
    - name: Keep the report
      if: failure()
      uses: actions/upload-artifact@v4
      with:
        name: shots
        path: shots
