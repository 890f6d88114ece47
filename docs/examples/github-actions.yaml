# Reviews each pull request, applies on merge, and looks for drift every day. See docs/pipelines.md.
# The author of a change runs `kops-adopt generate`, so no job needs kOps or the cluster's keys.
name: cluster
on:
  pull_request:
    paths: [clusters/prod/**]
  push:
    branches: [main]
    paths: [clusters/prod/**]
  workflow_dispatch: # for the second stage of an upgrade, once the control plane is rolled
  schedule:
    - cron: "17 6 * * *"

env:
  DIR: clusters/prod
  KOPS_ADOPT_COMMIT: replace-me # the whole ID of a commit that you have reviewed, in your own copy of kops-adopt

permissions:
  contents: read
  id-token: write

jobs:
  review:
    if: github.event_name == 'pull_request' && github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    permissions:
      contents: read
      id-token: write
      pull-requests: write
    concurrency:
      group: review-clusters/prod-${{ github.event.number }}
      cancel-in-progress: true # so that the comment is about the last push
    steps:
      - &source
        uses: actions/checkout@v4
        with:
          repository: ${{ github.repository_owner }}/kops-adopt # if that is private, add a token that can read it
          ref: ${{ env.KOPS_ADOPT_COMMIT }}
          path: kops-adopt-source
          persist-credentials: false
      - &go
        uses: actions/setup-go@v5
        with:
          go-version: "1.26"
          cache: false
      - &install
        name: Build kops-adopt, before there are credentials or files of a pull request
        run: |
          test "$(git -C kops-adopt-source rev-parse HEAD)" = "$KOPS_ADOPT_COMMIT"
          make -C kops-adopt-source install PREFIX="$RUNNER_TEMP"
          rm -rf kops-adopt-source
          echo "$RUNNER_TEMP/bin" >>"$GITHUB_PATH"
      - &checkout
        uses: actions/checkout@v4
        with:
          persist-credentials: false
      - &terraform
        uses: hashicorp/setup-terraform@v3
        with:
          terraform_version: 1.15.5
          terraform_wrapper: false # the wrapper adds its own lines to the JSON
      - &read-only
        uses: aws-actions/configure-aws-credentials@v4
        with:
          role-to-assume: arn:aws:iam::123456789012:role/terraform-read-only
          aws-region: eu-west-1

      - name: Plan and check, as the merge will
        run: |
          check() {
            kops-adopt check "$DIR" --fail-on scale-down,traffic,drift,unreviewed,version-skew \
              --format github --markdown "$RUNNER_TEMP/review.md" --report "$RUNNER_TEMP/report.json" "$@" >"$RUNNER_TEMP/annotations"
          }
          trap 'cat "$RUNNER_TEMP/annotations"' EXIT # only those of the last check
          if ! check; then
            jq -e '.review.first_stage == "control-plane"' "$RUNNER_TEMP/report.json" >/dev/null
            check --stage control-plane
          fi

      - name: Write the comment, or update it
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ github.event.number }}
        run: |
          cd "$RUNNER_TEMP"
          marker="<!-- kops-adopt $DIR -->"
          echo "$marker" >comment.md
          cat review.md >>comment.md || echo "The check did not run; the job's log says why." >>comment.md

          issues="repos/$GITHUB_REPOSITORY/issues"
          gh api --paginate "$issues/$PULL_REQUEST/comments" >comments.json
          id=$(jq -rs --arg marker "$marker" \
            'first(.[][] | select(.user.login == "github-actions[bot]" and (.body | startswith($marker))) | .id)' comments.json)
          if [ -n "$id" ]; then
            gh api --silent -X PATCH "$issues/comments/$id" -F body=@comment.md
          else
            gh api --silent -X POST "$issues/$PULL_REQUEST/comments" -F body=@comment.md
          fi

  review-fork: # from the files alone: it has no credentials, and runs nothing of the fork's
    if: github.event_name == 'pull_request' && github.event.pull_request.head.repo.full_name != github.repository
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - *source
      - *go
      - *install
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          fetch-depth: 2 # GitHub checks out the merge, whose first parent is the main branch as it is now

      - name: Review the change
        run: kops-adopt diff HEAD^1 HEAD --dir "$DIR" --fail-on policy-edited,scale-down,traffic,unreviewed --format github --markdown "$GITHUB_STEP_SUMMARY"

  apply:
    if: contains(fromJSON('["push", "workflow_dispatch"]'), github.event_name) && github.ref == 'refs/heads/main'
    runs-on: ubuntu-latest
    # Let only this environment assume the role that writes, and only the main branch deploy to this environment.
    # Without that branch rule, a workflow on any branch can name the environment and get the role.
    environment: prod
    concurrency: apply-clusters/prod
    steps:
      - *source
      - *go
      - *install
      - *checkout
      - *terraform
      - uses: aws-actions/configure-aws-credentials@v4
        with:
          role-to-assume: arn:aws:iam::123456789012:role/terraform-apply
          aws-region: eu-west-1

      - name: Plan and check; of an upgrade, only the control plane's stage
        run: |
          check() { # nobody sees this plan before it is applied, so it fails on some warnings too
            kops-adopt check "$DIR" --fail-on scale-down,traffic,drift,unreviewed,version-skew \
              --save-plan "$RUNNER_TEMP/tfplan" --report "$RUNNER_TEMP/report.json" "$@"
          }
          if ! check; then
            jq -e '.review.first_stage == "control-plane"' "$RUNNER_TEMP/report.json" >/dev/null
            check --stage control-plane
          fi

      - name: Apply that plan
        run: terraform -chdir="$DIR" apply -input=false -lock-timeout=5m "$RUNNER_TEMP/tfplan"

      - name: Show what is left to do
        run: |
          jq -r 'if .stage then .review.rolling_update[]?, "Then run this workflow again, for the workers."
            elif .review.steps then .next_steps | .[(map(.text) | index("Apply that very plan:")) + 1:][] | .text, .commands[]?
            else .review.rolling_update // ["This change replaces no node."] | .[] end' "$RUNNER_TEMP/report.json" |
            sed 's/^/    /' | tee -a "$GITHUB_STEP_SUMMARY"

  drift:
    if: github.event_name == 'schedule'
    runs-on: ubuntu-latest
    steps:
      - *source
      - *go
      - *install
      - *checkout
      - *terraform
      - *read-only

      - name: Fail if AWS differs from the main branch, a roll is overdue, or a node could not be replaced
        run: kops-adopt check "$DIR" --strict --fail-on drift,unmanaged,kops-version,pending-roll,at-risk --markdown "$GITHUB_STEP_SUMMARY"
