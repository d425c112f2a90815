# Copy this to .github/workflows/gate.yml, and plan.json and policy.json to ci/.
name: Gate

# This event gives a fork's code no secrets and no right to write, so the report goes to the job
# summary and not to a comment.
on: pull_request

permissions:
  contents: read

env:
  REPROAUDIT_REPOSITORY: your-organisation/reproaudit # wherever you keep its source

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - name: Check out the base
        uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
          persist-credentials: false

      - name: Check out the change, merged into the base
        uses: actions/checkout@v4
        with:
          path: head
          persist-credentials: false

      - name: Check out reproaudit
        uses: actions/checkout@v4
        with:
          repository: ${{ env.REPROAUDIT_REPOSITORY }}
          path: reproaudit
          persist-credentials: false

      - name: Build
        run: |
          reproaudit/dev build
          echo "$PWD/reproaudit/build" >> "$GITHUB_PATH"
          for side in base head; do
            cmake -S "$side" -B "$side/build" -DCMAKE_BUILD_TYPE=Release
            cmake --build "$side/build" --parallel --target llama-bench
          done

      - name: Gate
        run: reproaudit run base/ci/plan.json --out results --allow capability_gap

      - name: Report
        if: ${{ !cancelled() && hashFiles('results/analysis.md') != '' }}
        run: |
          cat results/analysis.md >> "$GITHUB_STEP_SUMMARY"
          if [ "$(jq -r .decision results/verdict.json)" = capability_gap ]; then
            echo "::warning title=capability_gap::These runs cannot rule out a regression. See the job summary."
          fi

      - name: Keep the results
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: gate
          path: results
