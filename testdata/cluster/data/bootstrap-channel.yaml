kind: Addons
metadata:
  name: bootstrap
spec:
  addons:
  - id: k8s-1.12
    manifest: dns-controller.addons.k8s.io/k8s-1.12.yaml
    manifestHash: 139a072503c75d50b112e3a038a04bb2a99ae36829918406a814017539dd73dc
    name: dns-controller.addons.k8s.io
  - id: k8s-1.16
    manifest: networking.cilium.io/k8s-1.16.yaml
    manifestHash: a3bc2863fae50a629b358886ccdaba6807a658d41e8fda679a018a5f9381a741
    name: networking.cilium.io
    needsRollingUpdate: all
