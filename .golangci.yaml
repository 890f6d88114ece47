version: "2"

run:
  build-tags: [shared, matrix]
  timeout: 15m

formatters:
  enable: [gofmt]

linters:
  enable: [bodyclose, copyloopvar, depguard, errorlint, misspell, nilerr, revive, unconvert, unparam, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
  settings:
    errcheck:
      exclude-functions: # these return their receiver, which is an error
        - (*github.com/kops-adopt/kops-adopt/internal/diag.Finding).At
        - (*github.com/kops-adopt/kops-adopt/internal/diag.Finding).Fixf
        - (*github.com/kops-adopt/kops-adopt/internal/diag.Finding).Advising
        - (*github.com/kops-adopt/kops-adopt/internal/diag.Finding).Run
        - (*github.com/kops-adopt/kops-adopt/internal/diag.Finding).Then
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: unused-parameter
        - name: var-naming
    staticcheck:
      dot-import-whitelist: [github.com/kops-adopt/kops-adopt/internal/testing/configtest]
    # Imports run one way; docs/architecture.md lists the layers.
    depguard:
      rules:
        pure:
          files:
            - "**/internal/{addrs,attrs,cloud,diag,report,secret,textfile,tfconfig,words}/*.go"
            - "**/internal/{hclfile,hclgen,override,tfplan,tfstate}/*.go"
            - "**/internal/{allow,catalog,etcd,iampolicy,match,review,settle,verdict}/*.go"
            - "!$test"
          deny:
            - { pkg: os, desc: this package does no I/O }
            - { pkg: net/http, desc: this package does no I/O }
            - { pkg: github.com/kops-adopt/kops-adopt/internal/adopt, desc: it is in a higher layer }
            - { pkg: github.com/kops-adopt/kops-adopt/internal/tf/config, desc: it is in a higher layer }
            - { pkg: github.com/kops-adopt/kops-adopt/internal/files, desc: it is in a higher layer }
            - { pkg: github.com/kops-adopt/kops-adopt/internal/port, desc: it is in a higher layer }
        use-cases:
          files: ["**/internal/adopt/*.go", "**/internal/adopt/*/*.go", "!$test"]
          deny:
            - { pkg: os, desc: use a port }
            - { pkg: github.com/kops-adopt/kops-adopt/internal/aws/discover, desc: use a port }
            - { pkg: github.com/kops-adopt/kops-adopt/internal/files, desc: use a port }
            - { pkg: github.com/kops-adopt/kops-adopt/internal/tf/terraform, desc: use a port }
            - { pkg: github.com/kops-adopt/kops-adopt/internal/tf/terragrunt, desc: use a port }
        aws:
          files: ["!**/internal/discover/*.go"]
          deny:
            - { pkg: github.com/aws/, desc: only package discover talks to AWS }
        terraform:
          files: ["!**/internal/{terraform,terragrunt,fleet,lab,lab/bench}/*.go", "!$test"]
          deny:
            - { pkg: github.com/hashicorp/terraform-exec, desc: only package terraform runs Terraform }
            - { pkg: os/exec, desc: "only packages terraform, terragrunt and fleet run programs" }
        product:
          files: ["!**/internal/{lab,lab/bench}/*.go", "!$test"]
          deny:
            - { pkg: github.com/kops-adopt/kops-adopt/internal/testing/lab, desc: the product knows nothing of the emulator }
            - { pkg: github.com/kops-adopt/kops-adopt/internal/testing/configtest, desc: it is for tests }
            - { pkg: github.com/kops-adopt/kops-adopt/internal/testing/fake, desc: it is for tests }
