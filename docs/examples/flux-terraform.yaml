apiVersion: infra.contrib.fluxcd.io/v1alpha2
kind: Terraform
metadata:
  name: prod
  namespace: flux-system
spec:
  suspend: true # until the state is adopted
  interval: 1h
  approvePlan: auto
  path: ./clusters/prod
  sourceRef: { kind: GitRepository, name: infrastructure }
  upgradeOnInit: false # plan with the provider that proved the import
  destroyResourcesOnDeletion: false
  webhooks:
    - stage: post-planning
      url: https://kops-adopt.flux-system.svc:8443/
      payloadType: PlanOnly
      testExpression: "${{ .passed }}"
      errorMessageTemplate: "kops-adopt: ${{ .message }}"
