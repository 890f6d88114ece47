apiVersion: kops.k8s.io/v1alpha2
kind: Cluster
metadata:
  name: demo.example.com
spec:
  api:
    loadBalancer:
      class: Network
      type: Public
  cloudProvider: aws
  clusterDNSDomain: cluster.local
  configBase: s3://demo-state/demo.example.com
  containerd:
    version: 2.2.4
  dnsZone: example.com
  etcdClusters:
  - etcdMembers:
    - instanceGroup: control-plane
      name: a
    - instanceGroup: control-plane
      name: b
    name: main
    version: 3.6.12
  - etcdMembers:
    - instanceGroup: control-plane
      name: a
    name: events
    version: 3.6.12
  - etcdMembers:
    - instanceGroup: control-plane
      name: a
    name: cilium
    version: 3.6.12
  externalDns:
    provider: dns-controller
  kubeAPIServer:
    image: registry.k8s.io/kube-apiserver:v1.34.7@sha256:1223fb58b0ffd2b05fb33166d4ccae5fa8f6b4c53a92cebefedfb4e1afdee8a0
    securePort: 443
    serviceAccountIssuer: https://demo-oidc.s3.eu-west-1.amazonaws.com/demo.example.com
    serviceClusterIPRange: 100.64.0.0/13
  kubeProxy:
    clusterCIDR: 100.96.0.0/11
    image: registry.k8s.io/kube-proxy:v1.34.7@sha256:3dccc019b86766b9d73369277ced6f30239caa6e8e0e59da744dcc9fae35b3d9
  kubelet:
    clusterDNS: 100.64.0.10
    clusterDomain: cluster.local
  kubernetesApiAccess:
  - 198.51.100.0/24
  kubernetesVersion: 1.34.7
  masterPublicName: api.demo.example.com
  networkCIDR: 172.20.0.0/16
  networking:
    cilium:
      etcdManaged: true
      version: v1.18.6
  podCIDR: 100.96.0.0/11
  serviceClusterIPRange: 100.64.0.0/13
  topology:
    dns:
      type: Public
