# Reviews each merge request, applies on merge, and looks for drift on a schedule. See docs/pipelines.md.
# The author of a change runs `kops-adopt generate`, so no job needs kOps or the cluster's keys.
variables:
  DIR: clusters/prod

default:
  image:
    name: registry.example.com/kops-adopt:v0.2.0 # your build of the Dockerfile beside this file
    entrypoint: [""]

review:
  stage: test
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" && $CI_MERGE_REQUEST_SOURCE_PROJECT_ID == $CI_MERGE_REQUEST_PROJECT_ID
      changes: [clusters/prod/**/*]
  script: # as the merge will check it: whole, or if it is an upgrade, in stages
    - check() { kops-adopt check "$DIR" --fail-on scale-down,traffic,drift,unreviewed,version-skew --format junit --markdown review.md "$@" >review.xml; }
    - check || check --stage control-plane
  artifacts: &review
    when: always
    expose_as: review
    paths: [review.md]
    reports:
      junit: review.xml

review-fork: # from the files alone: it needs no credentials, and runs nothing of the fork's
  stage: test
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" && $CI_MERGE_REQUEST_SOURCE_PROJECT_ID != $CI_MERGE_REQUEST_PROJECT_ID
      changes: [clusters/prod/**/*]
  variables:
    GIT_DEPTH: "0" # for the merge base
    GIT_CONFIG_COUNT: "1" # the runner clones as another user than the image's
    GIT_CONFIG_KEY_0: safe.directory
    GIT_CONFIG_VALUE_0: $CI_PROJECT_DIR
  script:
    - rm -rf review.md review.xml # the fork may have put links there
    - kops-adopt diff "$CI_MERGE_REQUEST_DIFF_BASE_SHA" HEAD --dir "$DIR" --fail-on policy-edited,scale-down,traffic,unreviewed --format junit --markdown review.md >review.xml
  artifacts: *review

apply: &apply
  stage: deploy
  rules:
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      changes: [clusters/prod/**/*]
  environment: prod # scope the credentials that write to this environment, and protect them and the branch
  resource_group: prod
  script: # nobody sees this plan before it is applied, so it fails on some warnings too
    - kops-adopt check "$DIR" --fail-on scale-down,traffic,drift,unreviewed,version-skew --save-plan "$PWD/tfplan"
    - terraform -chdir="$DIR" apply -input=false -lock-timeout=5m "$PWD/tfplan"

apply-control-plane: # for an upgrade, which apply refuses: run this, roll the control plane, and retry apply
  <<: *apply
  when: manual
  allow_failure: true
  script:
    - kops-adopt check "$DIR" --fail-on scale-down,traffic,drift,unreviewed,version-skew --save-plan "$PWD/tfplan" --stage control-plane
    - terraform -chdir="$DIR" apply -input=false -lock-timeout=5m "$PWD/tfplan"

drift:
  stage: test
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - kops-adopt check "$DIR" --strict --fail-on drift,unmanaged,kops-version,pending-roll,at-risk
