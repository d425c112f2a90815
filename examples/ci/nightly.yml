# Copy this to .github/workflows/nightly.yml. It keeps the store on a branch named "history". Make
# that once: git switch --orphan history && git commit --allow-empty -m Start && git push -u origin history
name: Nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: write

env:
  REPROAUDIT_REPOSITORY: your-organisation/reproaudit # wherever you keep its source

jobs:
  benchmark:
    runs-on: self-hosted
    steps:
      - name: Check out the code
        uses: actions/checkout@v4
        with:
          path: code
          persist-credentials: false

      - name: Check out the history
        uses: actions/checkout@v4
        with:
          ref: history
          path: history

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
          cmake -S code -B code/build -DCMAKE_BUILD_TYPE=Release
          cmake --build code/build --parallel --target llama-bench

      - name: Measure
        id: measure
        run: code/build/bin/llama-bench -m /models/model.gguf -o json > night.json

      # This fails with capability_gap until the store has 10 runs.
      - name: Gate
        run: |
          mkdir -p history/store
          reproaudit gate --history history/store night.json >> "$GITHUB_STEP_SUMMARY"

      # A run that failed the gate is stored too, so that the history shows when a loss began.
      - name: Store
        if: ${{ !cancelled() && steps.measure.outcome == 'success' }}
        working-directory: history
        run: |
          reproaudit history add store ../night.json --id "${GITHUB_SHA::10}"
          git config user.name nightly
          git config user.email nightly@users.noreply.github.com
          git add store
          git commit -m "Add the run of $GITHUB_SHA"
          git pull --rebase
          git push
          reproaudit history store -o ../history.html

      - name: Keep the dashboard
        if: ${{ !cancelled() && hashFiles('history.html') != '' }}
        uses: actions/upload-artifact@v4
        with:
          name: dashboard
          path: history.html
