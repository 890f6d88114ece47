name: terraform
on:
  pull_request:

permissions:
  contents: read
  id-token: write
  pull-requests: write

jobs:
  check:
    runs-on: ubuntu-latest
    env:
      DIR: clusters/prod
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
          cache: false
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_wrapper: false # the wrapper adds its own lines to the JSON
      - uses: aws-actions/configure-aws-credentials@v4
        with:
          role-to-assume: arn:aws:iam::123456789012:role/terraform-read-only
          aws-region: eu-west-1
      - run: go install github.com/kops-adopt/kops-adopt/cmd/kops-adopt@latest

      - name: Plan
        run: |
          terraform -chdir="$DIR" init -input=false
          # prevent_destroy fails the plan, yet saves it; the check then says why.
          terraform -chdir="$DIR" plan -input=false -lock=false -out=tfplan || test -f "$DIR/tfplan"
          terraform -chdir="$DIR" show -json tfplan >"$RUNNER_TEMP/plan.json"

      - name: Check
        run: kops-adopt check --dir "$DIR" --plan-json "$RUNNER_TEMP/plan.json" --format github

      - name: Comment
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ github.event.number }}
        run: |
          kops-adopt check --dir "$DIR" --plan-json "$RUNNER_TEMP/plan.json" --format markdown >comment.md || true
          gh pr comment "$PULL_REQUEST" --body-file comment.md
