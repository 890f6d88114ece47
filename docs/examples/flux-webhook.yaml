apiVersion: apps/v1
kind: Deployment
metadata:
  name: kops-adopt
  namespace: flux-system
spec:
  replicas: 2
  selector:
    matchLabels: { app: kops-adopt }
  template:
    metadata:
      labels: { app: kops-adopt }
    spec:
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true }
      containers:
        - name: webhook
          image: registry.example.com/kops-adopt:v0.2.0 # your build of the Dockerfile
          args:
            - webhook
            - --listen=:8443
            - --tls-cert=/tls/tls.crt
            - --tls-key=/tls/tls.key
            - --client-ca=/tls/ca.crt
            - --policy=/policy/policy.hcl
          readinessProbe:
            httpGet: { path: /healthz, port: 8443, scheme: HTTPS }
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: tls, mountPath: /tls, readOnly: true }
            - { name: policy, mountPath: /policy, readOnly: true }
      volumes:
        - name: tls
          secret: { secretName: kops-adopt-server-tls }
        - name: policy
          configMap: { name: kops-adopt-policy }
---
apiVersion: v1
kind: Service
metadata:
  name: kops-adopt
  namespace: flux-system
spec:
  selector: { app: kops-adopt }
  ports: [{ port: 8443 }]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: kops-adopt-policy
  namespace: flux-system
data:
  # It holds for every cluster that uses this webhook, so name the cluster in each rule.
  policy.hcl: |
    fail_on = ["scale-down", "traffic", "drift", "unreviewed", "version-skew"] # nobody sees the plans

    allow "destroy" {
      addresses = ["aws_s3_object.prod-example-com-addons-*"]
      reason    = "Turning an add-on off deletes its manifest"
    }
