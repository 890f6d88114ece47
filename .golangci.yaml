version: "2"

run:
  build-tags: [kops, shared, matrix]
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
        - (*github.com/kops-adopt/kops-adopt/internal/diag.Finding).Of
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
    # Imports run down the layers of docs/architecture.md. Each of the first rules keeps one layer from the files
    # that are neither in it nor above it. A package that ends in $ is only itself, and not those below its folder.
    depguard:
      rules:
        layer-cli:
          files:
            - &tests "!$test"
            - &tools "!**/{cmd,internal/testing}/**"
            - &cli "!**/internal/cli/**"
          deny:
            - pkg: github.com/kops-adopt/kops-adopt/internal/cli
        layer-render:
          files: [*tests, *tools, *cli,
            &render "!**/internal/report/render/*.go"]
          deny:
            - pkg: github.com/kops-adopt/kops-adopt/internal/report/render
        layer-real-ports:
          files: [*tests, *tools, *cli, *render,
            &real-ports "!**/internal/{aws/discover,files,git,history,kopsrun,tf/terraform,tf/terragrunt}/*.go"]
          deny:
            - pkg: github.com/kops-adopt/kops-adopt/internal/aws/discover
            - pkg: github.com/kops-adopt/kops-adopt/internal/files
            - pkg: github.com/kops-adopt/kops-adopt/internal/git
            - pkg: github.com/kops-adopt/kops-adopt/internal/history
            - pkg: github.com/kops-adopt/kops-adopt/internal/kopsrun
            - pkg: github.com/kops-adopt/kops-adopt/internal/tf/terraform
            - pkg: github.com/kops-adopt/kops-adopt/internal/tf/terragrunt
        layer-use-cases:
          files: [*tests, *tools, *cli, *render, *real-ports,
            &use-cases "!**/internal/{adopt,adopt/*,check,diff,generate,promote,record,workspace,workspace/facts}/*.go"]
          deny:
            - pkg: github.com/kops-adopt/kops-adopt/internal/adopt
            - pkg: github.com/kops-adopt/kops-adopt/internal/check
            - pkg: github.com/kops-adopt/kops-adopt/internal/diff
            - pkg: github.com/kops-adopt/kops-adopt/internal/generate
            - pkg: github.com/kops-adopt/kops-adopt/internal/promote
            - pkg: github.com/kops-adopt/kops-adopt/internal/record
            - pkg: github.com/kops-adopt/kops-adopt/internal/workspace
        layer-ports:
          files: [*tests, *tools, *cli, *render, *real-ports, *use-cases,
            &ports "!**/internal/{port,tf/config}/*.go"]
          deny:
            - pkg: github.com/kops-adopt/kops-adopt/internal/port
            - pkg: github.com/kops-adopt/kops-adopt/internal/tf/config
        layer-report:
          files: [*tests, *tools, *cli, *render, *real-ports, *use-cases, *ports,
            &report "!**/internal/report/*.go"]
          deny:
            - pkg: github.com/kops-adopt/kops-adopt/internal/report$
        layer-matching:
          files: [*tests, *tools, *cli, *render, *real-ports, *use-cases, *ports, *report,
            &matching "!**/internal/{match,pinning,pinning/override}/*.go"]
          deny:
            - pkg: github.com/kops-adopt/kops-adopt/internal/match
            - pkg: github.com/kops-adopt/kops-adopt/internal/pinning
        layer-review:
          files: [*tests, *tools, *cli, *render, *real-ports, *use-cases, *ports, *report, *matching,
            &review "!**/internal/review/**"]
          deny:
            - pkg: github.com/kops-adopt/kops-adopt/internal/review
        layer-gate:
          files: [*tests, *tools, *cli, *render, *real-ports, *use-cases, *ports, *report, *matching, *review,
            &gate "!**/internal/{gate,gate/*,tf/fileplan}/*.go"]
          deny:
            - pkg: github.com/kops-adopt/kops-adopt/internal/gate
            - pkg: github.com/kops-adopt/kops-adopt/internal/tf/fileplan
        layer-aws-knowledge:
          files: [*tests, *tools, *cli, *render, *real-ports, *use-cases, *ports, *report, *matching, *review, *gate,
            &aws-knowledge "!**/internal/{aws/catalog,aws/cloud,aws/iampolicy,tf/tfconfig}/*.go"]
          deny:
            - pkg: github.com/kops-adopt/kops-adopt/internal/aws/catalog
            - pkg: github.com/kops-adopt/kops-adopt/internal/aws/cloud
            - pkg: github.com/kops-adopt/kops-adopt/internal/aws/iampolicy
            - pkg: github.com/kops-adopt/kops-adopt/internal/tf/tfconfig
        layer-kops:
          files: [*tests, *tools, *cli, *render, *real-ports, *use-cases, *ports, *report, *matching, *review, *gate, *aws-knowledge,
            &kops "!**/internal/kops/**"]
          deny:
            - pkg: github.com/kops-adopt/kops-adopt/internal/kops
        layer-formats:
          files: [*tests, *tools, *cli, *render, *real-ports, *use-cases, *ports, *report, *matching, *review, *gate, *aws-knowledge, *kops,
            &formats "!**/internal/{tf/tfplan,tf/tfstate,tf/hclfile,tf/hclgen,tf/cliargs}/*.go"]
          deny:
            - pkg: github.com/kops-adopt/kops-adopt/internal/tf/tfplan
            - pkg: github.com/kops-adopt/kops-adopt/internal/tf/tfstate
            - pkg: github.com/kops-adopt/kops-adopt/internal/tf/hclfile
            - pkg: github.com/kops-adopt/kops-adopt/internal/tf/hclgen
            - pkg: github.com/kops-adopt/kops-adopt/internal/tf/cliargs
        no-io:
          files: [*tests, *tools, *cli, *real-ports, "!**/internal/tf/config/*.go"]
          deny:
            - { pkg: os, desc: "this package does no I/O; use a port" }
            - { pkg: net/http, desc: "this package does no I/O; use a port" }
        aws:
          files: ["!**/internal/aws/discover/*.go"]
          deny:
            - { pkg: github.com/aws/, desc: only package discover talks to AWS }
        programs:
          files: [*tests, *tools, "!**/internal/{tf/terraform,tf/terragrunt,cli/fleet,git,kopsrun}/*.go"]
          deny:
            - { pkg: github.com/hashicorp/terraform-exec, desc: only package terraform runs Terraform }
            - { pkg: os/exec, desc: "only packages terraform, terragrunt, fleet, git and kopsrun run programs" }
        product:
          files: [*tests, "!**/internal/testing/**"]
          deny:
            - { pkg: github.com/kops-adopt/kops-adopt/internal/testing, desc: the product knows nothing of the tests and the emulator }
