apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: cilium
  namespace: kube-system
spec:
  template:
    spec:
      containers:
      - image: quay.io/cilium/cilium:v1.18.6@sha256:690cfe6387850c5a4ee3740872d28b411efe6a4c7ac42dc9d6f17cf66fb05322
        name: cilium
