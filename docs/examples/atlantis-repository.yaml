# The atlantis.yaml at the top of your repository. It has to list every project. See docs/pipelines.md.
version: 3
projects:
  - dir: clusters/prod
    autoplan:
      # Most edits of a cluster, an upgrade among them, change only the files under data/.
      when_modified: ["**/*.tf*", "data/**", "cluster.yaml", ".kops-adopt.hcl", ".terraform.lock.hcl"]
