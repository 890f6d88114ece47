apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: kops-adopt
spec:
  entrypoint: adopt
  serviceAccountName: kops-adopt
  securityContext: { runAsNonRoot: true, runAsUser: 65532, fsGroup: 65532 }
  # Terraform may take a minute to stop after SIGTERM.
  podSpecPatch: '{"terminationGracePeriodSeconds": 120}'
  volumes:
    - { name: work, emptyDir: {} }
    - { name: tmp, emptyDir: {} }
  arguments:
    parameters:
      - { name: image, value: "registry.example.com/kops-adopt:v0.2.0" } # your build of the Dockerfile
      - { name: repo, value: "https://git.example.com/infrastructure.git" }
      - { name: revision, value: main }
      - { name: dir, value: clusters/prod }
      - { name: account, value: "123456789012" }

  templates:
    - name: adopt
      inputs:
        parameters: [{ name: repo }, { name: revision }, { name: dir }, { name: account }]
      synchronization:
        mutexes:
          - name: "kops-adopt-{{=sprig.replace('/', '-', inputs.parameters.dir)}}"
      steps:
        - - name: plan
            template: plan
            arguments:
              parameters:
                - { name: repo, value: "{{inputs.parameters.repo}}" }
                - { name: revision, value: "{{inputs.parameters.revision}}" }
                - &dir { name: dir, value: "{{inputs.parameters.dir}}" }
                - &account { name: account, value: "{{inputs.parameters.account}}" }
        - - name: approve
            template: approve
            arguments:
              parameters: [*dir]
        - - name: import
            template: import
            when: "'{{steps.approve.outputs.parameters.approved}}' == '{{inputs.parameters.dir}}'"
            arguments:
              parameters: [*dir, *account]
              artifacts:
                - { name: config, from: "{{steps.plan.outputs.artifacts.config}}" }
                - { name: mapping, from: "{{steps.plan.outputs.artifacts.mapping}}" }
        - - name: check
            template: check
            when: "'{{steps.approve.outputs.parameters.approved}}' == '{{inputs.parameters.dir}}'"
            arguments:
              parameters: [*dir, *account]
              artifacts:
                - { name: config, from: "{{steps.import.outputs.artifacts.config}}" }

    - name: plan
      inputs:
        parameters: [{ name: repo }, { name: revision }, { name: dir }, { name: account }]
        artifacts:
          - name: config
            path: /workspace/repo
            git: { repo: "{{inputs.parameters.repo}}", revision: "{{inputs.parameters.revision}}" }
      retryStrategy: &retry
        limit: "2"
        expression: lastRetry.exitCode == "1" # 2 is a verdict
      container:
        image: "{{workflow.parameters.image}}"
        command: [kops-adopt] # no shell, so a parameter is only ever one argument
        args:
          - plan
          - --dir=/workspace/repo/{{inputs.parameters.dir}}
          - --expect=account={{inputs.parameters.account}}
          - --out=/workspace/mapping.json
          - --report=/workspace/report.json
        env: &env
          - { name: HOME, value: /tmp }
          - { name: TF_DATA_DIR, value: /tmp/terraform } # keeps the providers out of the artifacts
        securityContext: &confined
          readOnlyRootFilesystem: true
          allowPrivilegeEscalation: false
          capabilities: { drop: [ALL] }
        volumeMounts: &mounts
          - { name: work, mountPath: /workspace }
          - { name: tmp, mountPath: /tmp }
      outputs:
        artifacts:
          - { name: report, path: /workspace/report.json }
          - { name: mapping, path: /workspace/mapping.json, optional: true }
          - { name: config, path: /workspace/repo } # now with the lock file

    # Resuming alone approves nothing. An approval names its cluster, so in a fan-out it cannot count for another.
    - name: approve
      suspend: {}
      inputs:
        parameters:
          - name: dir
          - name: approved
            default: "no"
            description: To write the mapping that the plan step printed, enter this cluster's directory
      outputs:
        parameters:
          - { name: approved, valueFrom: { default: "no", supplied: {} } }

    - name: import
      inputs:
        parameters: [{ name: dir }, { name: account }]
        artifacts:
          - { name: config, path: /workspace/repo }
          - { name: mapping, path: /workspace/mapping.json }
      retryStrategy: *retry
      container:
        image: "{{workflow.parameters.image}}"
        command: [kops-adopt]
        args:
          - import
          - --dir=/workspace/repo/{{inputs.parameters.dir}}
          - --expect=account={{inputs.parameters.account}}
          - --mapping=/workspace/mapping.json
          - --yes
          - --lock-timeout=5m
          - --backup=/workspace/backup.tfstate
          - --report=/workspace/report.json
        env: *env
        securityContext: *confined
        volumeMounts: *mounts
      outputs:
        artifacts:
          - { name: report, path: /workspace/report.json }
          - { name: backup, path: /workspace/backup.tfstate, optional: true } # holds what the state holds
          - { name: config, path: /workspace/repo } # now with the pins: commit them

    - name: check
      inputs:
        parameters: [{ name: dir }, { name: account }]
        artifacts:
          - { name: config, path: /workspace/repo }
      retryStrategy: *retry
      container:
        image: "{{workflow.parameters.image}}"
        command: [kops-adopt]
        args:
          - check
          - --dir=/workspace/repo/{{inputs.parameters.dir}}
          - --expect=account={{inputs.parameters.account}}
          - --report=/workspace/report.json
        env: *env
        securityContext: *confined
        volumeMounts: *mounts
      outputs:
        artifacts:
          - { name: report, path: /workspace/report.json }
