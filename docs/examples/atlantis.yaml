# The server's repos.yaml, which a pull request cannot edit. See docs/pipelines.md.
# The repository needs atlantis-repository.yaml too: without its when_modified, a change in data/ alone is not planned.
repos:
  - id: git.example.com/platform/infrastructure
    workflow: kops

workflows:
  kops:
    plan:
      steps:
        - init
        - plan
        # A refused plan is deleted, so that `atlantis apply` has nothing to apply.
        - run: |
            "terraform$ATLANTIS_TERRAFORM_VERSION" show -json "$PLANFILE" >"$SHOWFILE" &&
              kops-adopt check --plan-json "$SHOWFILE" ||
              { rm -f "$PLANFILE"; exit 1; }
