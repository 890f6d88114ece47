# Reviews each pull request, applies on merge, and looks for drift every day. See docs/pipelines.md.
name: cluster
on:
  pull_request:
    paths: [clusters/prod/**]
  push:
    branches: [main]
    paths: [clusters/prod/**]
  schedule:
    - cron: "17 6 * * *"

env:
  DIR: clusters/prod
  KOPS_ADOPT_VERSION: v0.2.0 # replace it with the tag or commit that you have reviewed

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
      - &checkout
        uses: actions/checkout@v4
        with:
          persist-credentials: false
      - &go
        uses: actions/setup-go@v5
        with:
          go-version: "1.26"
          cache: false
      - &terraform
        uses: hashicorp/setup-terraform@v3
        with:
          terraform_version: 1.15.5
          terraform_wrapper: false # the wrapper adds its own lines to the JSON
      - &install
        name: Install kops-adopt, before there are credentials
        run: go install "github.com/kops-adopt/kops-adopt/cmd/kops-adopt@$KOPS_ADOPT_VERSION"
      - &read-only
        uses: aws-actions/configure-aws-credentials@v4
        with:
          role-to-assume: arn:aws:iam::123456789012:role/terraform-read-only
          aws-region: eu-west-1

      - name: Plan and check
        run: kops-adopt check "$DIR" --format github --markdown "$RUNNER_TEMP/review.md"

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
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          fetch-depth: 0 # for the merge base
      - *go
      - *install

      - name: Review the change
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: kops-adopt diff "$BASE..." --dir "$DIR" --fail-on policy-edited --format github --markdown "$GITHUB_STEP_SUMMARY"

  apply:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    environment: prod # let only this environment assume the role that writes
    concurrency: apply-clusters/prod
    steps:
      - *checkout
      - *go
      - *terraform
      - *install
      - uses: aws-actions/configure-aws-credentials@v4
        with:
          role-to-assume: arn:aws:iam::123456789012:role/terraform-apply
          aws-region: eu-west-1

      - name: Plan and check
        run: kops-adopt check "$DIR" --save-plan "$RUNNER_TEMP/tfplan" --report "$RUNNER_TEMP/report.json"

      - name: Apply that plan
        run: terraform -chdir="$DIR" apply -input=false -lock-timeout=5m "$RUNNER_TEMP/tfplan"

      - name: Show the rolling update that is due
        run: |
          jq -r '.review.rolling_update // ["This change replaces no node."] | .[]' "$RUNNER_TEMP/report.json" |
            sed 's/^/    /' | tee -a "$GITHUB_STEP_SUMMARY"

  drift:
    if: github.event_name == 'schedule'
    runs-on: ubuntu-latest
    steps:
      - *checkout
      - *go
      - *terraform
      - *install
      - *read-only

      - name: Fail if AWS differs from the main branch
        run: kops-adopt check "$DIR" --strict --fail-on drift,unmanaged,kops-version --markdown "$GITHUB_STEP_SUMMARY"
