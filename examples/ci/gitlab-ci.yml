# Add this job to .gitlab-ci.yml, and copy plan.json and policy.json to ci/.
gate:
  image: debian:stable
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    REPROAUDIT_URL: https://gitlab.example.com/your-group/reproaudit.git # wherever you keep its source
  before_script:
    - apt-get update -qq && apt-get install -y -qq ca-certificates cmake g++ git jq make
    - git clone --depth 1 "$REPROAUDIT_URL" /opt/reproaudit && /opt/reproaudit/dev build
    - export PATH="/opt/reproaudit/build:$PATH"
  script:
    # The code is compared with the commit that it branched from. The plan and the policy come
    # from the target branch as it is now, in the target project, which a fork cannot change.
    - git fetch "$CI_MERGE_REQUEST_PROJECT_URL" "$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"
    - target=$(git rev-parse FETCH_HEAD)
    - git worktree add --force --detach /tmp/base "$(git merge-base "$target" HEAD)"
    - git -C /tmp/base checkout "$target" -- ci
    - |
      for side in /tmp/base .; do
        cmake -S "$side" -B "$side/build" -DCMAKE_BUILD_TYPE=Release
        cmake --build "$side/build" --parallel --target llama-bench
      done
    - ln -s "$PWD" /tmp/head
    - status=0
    - reproaudit run /tmp/base/ci/plan.json --out results --allow capability_gap -o results/gate.xml || status=$?
    - cat results/analysis.md
    - '[ "$status" -eq 0 ] || exit 1'
    # GitLab shows a warning for a job that ends with an allowed exit code.
    - '[ "$(jq -r .decision results/verdict.json)" != capability_gap ] || exit 103'
  allow_failure:
    exit_codes: [103]
  artifacts:
    when: always
    expose_as: Gate report
    paths: [results/]
    reports:
      junit: results/gate.xml
