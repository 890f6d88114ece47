# Makes the webhook's policy from the file that pull requests are held to. See docs/pipelines.md.
# Their job runs: kops-adopt check clusters/prod --policy gate/policy.hcl
# Save this as gate/kustomization.yaml, and start gate/policy.hcl from the ConfigMap in flux-webhook.yaml.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [flux-webhook.yaml]
configMapGenerator:
  - name: kops-adopt-policy
    namespace: flux-system
    behavior: replace
    files: [policy.hcl]
