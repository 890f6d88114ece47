# The atlantis.yaml at the top of your repository. It has to list every project. See docs/pipelines.md.
version: 3
projects:
  - dir: clusters/prod
    autoplan:
      # With the spec among these, an edit that was not generated is planned, and refused.
      when_modified: ["**/*.tf*", "data/**", "**/*.yaml", ".kops-adopt.hcl", ".terraform.lock.hcl"]
