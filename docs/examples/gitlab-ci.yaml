# Reviews each merge request, applies on merge, and looks for drift on a schedule. See docs/pipelines.md.
variables:
  DIR: clusters/prod

default:
  image:
    name: registry.example.com/kops-adopt:v0.2.0 # your build of the Dockerfile beside this file
    entrypoint: [""]

review:
  stage: test
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      changes: [clusters/prod/**/*]
  script:
    - kops-adopt check "$DIR" --format junit --markdown review.md >review.xml
  artifacts:
    when: always
    expose_as: review
    paths: [review.md]
    reports:
      junit: review.xml

apply:
  stage: deploy
  rules:
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      changes: [clusters/prod/**/*]
  environment: prod # scope the credentials that write to this environment
  resource_group: prod
  script:
    - kops-adopt check "$DIR" --save-plan "$PWD/tfplan"
    - terraform -chdir="$DIR" apply -input=false -lock-timeout=5m "$PWD/tfplan"

drift:
  stage: test
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - kops-adopt check "$DIR" --strict --fail-on drift,unmanaged,kops-version
