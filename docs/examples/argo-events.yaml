apiVersion: argoproj.io/v1alpha1
kind: EventBus
metadata:
  name: default # the one that sources and sensors use unless they name another
spec:
  jetstream:
    version: latest # or one that your controller's configuration lists
---
# Either source takes {"dir": "clusters/prod", "account": "123456789012"}.
apiVersion: argoproj.io/v1alpha1
kind: EventSource
metadata:
  name: kops-adopt-kafka
spec:
  kafka:
    requests:
      url: kafka.kafka:9092
      topic: kops-adopt
      jsonBody: true
      consumerGroup: { groupName: kops-adopt }
---
apiVersion: argoproj.io/v1alpha1
kind: EventSource
metadata:
  name: kops-adopt-webhook
spec:
  service:
    ports: [{ port: 12000, targetPort: 12000 }]
  webhook:
    requests:
      port: "12000"
      endpoint: /adopt
      method: POST
      url: http://kops-adopt-webhook-eventsource-svc:12000
      authSecret: { name: kops-adopt-webhook, key: token }
---
apiVersion: argoproj.io/v1alpha1
kind: Sensor
metadata:
  name: kops-adopt
spec:
  template:
    serviceAccountName: kops-adopt-sensor # see argo-accounts.yaml
  dependencies:
    - name: kafka
      eventSourceName: kops-adopt-kafka
      eventName: requests
      # An event picks a cluster, and nothing else: not the repository, the revision or the image.
      filters: &filters
        data:
          - { path: body.dir, type: string, value: ["^clusters/[a-z0-9][a-z0-9.-]*$"] }
          - { path: body.account, type: string, value: ["^[0-9]{12}$"] }
    - name: webhook
      eventSourceName: kops-adopt-webhook
      eventName: requests
      filters: *filters
  triggers:
    - template:
        name: adopt-from-kafka
        conditions: kafka
        argoWorkflow:
          operation: submit
          source: &workflow
            resource:
              apiVersion: argoproj.io/v1alpha1
              kind: Workflow
              metadata:
                generateName: kops-adopt-
              spec:
                workflowTemplateRef: { name: kops-adopt }
                arguments:
                  parameters: [{ name: dir }, { name: account }]
          parameters:
            - src: { dependencyName: kafka, dataKey: body.dir }
              dest: spec.arguments.parameters.0.value
            - src: { dependencyName: kafka, dataKey: body.account }
              dest: spec.arguments.parameters.1.value
      retryStrategy: { steps: 3 }
    - template:
        name: adopt-from-webhook
        conditions: webhook
        argoWorkflow:
          operation: submit
          source: *workflow
          parameters:
            - src: { dependencyName: webhook, dataKey: body.dir }
              dest: spec.arguments.parameters.0.value
            - src: { dependencyName: webhook, dataKey: body.account }
              dest: spec.arguments.parameters.1.value
      retryStrategy: { steps: 3 }
