apiVersion: apps/v1
kind: Deployment
metadata:
  name: dns-controller
  namespace: kube-system
spec:
  template:
    spec:
      containers:
      - image: registry.k8s.io/kops/dns-controller:1.36.2@sha256:8136abe13409ef1e43064bf2c293530434282d6d71ca7f2e486bf85be92d3e67
        name: dns-controller
