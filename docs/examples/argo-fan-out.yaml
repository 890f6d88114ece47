apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: kops-adopt-fleet-
spec:
  entrypoint: fleet
  parallelism: 4
  # A templateRef brings only the template, so these repeat the WorkflowTemplate's.
  serviceAccountName: kops-adopt
  securityContext: { runAsNonRoot: true, runAsUser: 65532, fsGroup: 65532 }
  podSpecPatch: '{"terminationGracePeriodSeconds": 120}'
  volumes:
    - { name: work, emptyDir: {} }
    - { name: tmp, emptyDir: {} }
  arguments:
    parameters:
      - { name: image, value: "registry.example.com/kops-adopt:v0.2.0" }
      - { name: repo, value: "https://git.example.com/infrastructure.git" }
      - { name: revision, value: main }
      - name: clusters
        value: |
          [{"dir": "clusters/staging", "account": "123456789012"},
           {"dir": "clusters/prod", "account": "210987654321"}]
  templates:
    - name: fleet
      dag:
        failFast: false # one refusal does not hold up the other clusters
        tasks:
          - name: adopt
            templateRef: { name: kops-adopt, template: adopt }
            withParam: "{{workflow.parameters.clusters}}"
            arguments:
              parameters:
                - { name: repo, value: "{{workflow.parameters.repo}}" }
                - { name: revision, value: "{{workflow.parameters.revision}}" }
                - { name: dir, value: "{{item.dir}}" }
                - { name: account, value: "{{item.account}}" }
