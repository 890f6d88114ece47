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
          image: kops-adopt
          args: [webhook, "--listen=:8443", --tls-cert=/tls/tls.crt, --tls-key=/tls/tls.key, --client-ca=/tls/ca.crt]
          readinessProbe:
            httpGet: { path: /healthz, port: 8443, scheme: HTTPS }
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: tls, mountPath: /tls, readOnly: true }
      volumes:
        - name: tls
          secret: { secretName: kops-adopt-server-tls }
---
apiVersion: v1
kind: Service
metadata:
  name: kops-adopt
  namespace: flux-system
spec:
  selector: { app: kops-adopt }
  ports: [{ port: 8443 }]
