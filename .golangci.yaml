version: "2"

run:
  build-tags: [shared]
  timeout: 15m

formatters:
  enable: [gofmt]

linters:
  enable: [bodyclose, copyloopvar, depguard, errorlint, misspell, nilerr, revive, unconvert, unparam, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
  settings:
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: unused-parameter
        - name: var-naming
    staticcheck:
      dot-import-whitelist: [github.com/kops-adopt/kops-adopt/internal/config/configtest]
    # Imports run one way; docs/architecture.md draws the layers. Of our packages, each rule names all that may be used.
    depguard:
      rules:
        model:
          files: ["**/internal/model/*.go"]
          deny: &ours
            - pkg: github.com/kops-adopt/kops-adopt/
              desc: it is not in a lower layer
        data:
          files: ["**/internal/{catalog,hclgen,tfplan,tfstate,report}/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/kops-adopt/kops-adopt/internal/model
        logic:
          files: ["**/internal/{match,settle,verdict}/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/kops-adopt/kops-adopt/internal/catalog
            - github.com/kops-adopt/kops-adopt/internal/model
            - github.com/kops-adopt/kops-adopt/internal/tfplan
        edges:
          files: ["**/internal/{config,discover,terraform}/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/kops-adopt/kops-adopt/internal/catalog
            - github.com/kops-adopt/kops-adopt/internal/hclgen
            - github.com/kops-adopt/kops-adopt/internal/model
            - github.com/kops-adopt/kops-adopt/internal/tfplan
            - github.com/kops-adopt/kops-adopt/internal/tfstate
        use-cases:
          files: ["**/internal/{adopt,webhook}/*.go"]
          deny:
            - { pkg: github.com/kops-adopt/kops-adopt/internal/cli, desc: it is in a higher layer }
            - { pkg: github.com/kops-adopt/kops-adopt/internal/discover, desc: use the Cloud interface }
            - { pkg: github.com/kops-adopt/kops-adopt/internal/terraform, desc: use the Directory interface }
        pure:
          files: ["**/internal/{model,catalog,hclgen,tfplan,tfstate,match,settle,verdict}/*.go", "!$test"]
          deny:
            - { pkg: os, desc: this package does no I/O }
            - { pkg: net/http, desc: this package does no I/O }
        aws:
          files: ["!**/internal/discover/*.go"]
          deny:
            - { pkg: github.com/aws/, desc: only package discover talks to AWS }
        terraform:
          files: ["!**/internal/{terraform,lab,lab/bench}/*.go", "!$test"]
          deny:
            - { pkg: github.com/hashicorp/terraform-exec, desc: only package terraform runs Terraform }
            - { pkg: os/exec, desc: only package terraform runs programs }
        product:
          files: ["!**/internal/{lab,lab/bench}/*.go", "!$test"]
          deny:
            - { pkg: github.com/kops-adopt/kops-adopt/internal/lab, desc: the product knows nothing of the emulator }
            - { pkg: github.com/kops-adopt/kops-adopt/internal/config/configtest, desc: it is for tests }
