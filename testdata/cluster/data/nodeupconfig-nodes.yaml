Assets:
  amd64:
  - 24813e29d94702bfa7a257dde24ce051737572a3f72b8328112d15b6320ba051@https://dl.k8s.io/release/v1.34.7/bin/linux/amd64/kubelet
  - 699e5d6261c636ecc739a8ed34704bf2e1f52c9fbd520a7f50a390c1221bc3d1@https://github.com/containerd/containerd/releases/download/v2.2.4/containerd-2.2.4-linux-amd64.tar.gz
CAs:
  kubernetes-ca: |
    -----BEGIN CERTIFICATE-----
    MIIBPTCB5aADAgECAgwWnkOoXrOBqlgAAAEwCgYIKoZIzj0EAwIwGDEWMBQGA1UE
    AwwNa3ViZXJuZXRlcy1jYTAgFw0yNTAxMDEwMDAwMDBaGA8yMTI1MDEwMTAwMDAw
    MFowGDEWMBQGA1UEAwwNa3ViZXJuZXRlcy1jYTBZMBMGByqGSM49AgEGCCqGSM49
    AwEHA0IABIkRuWgC2hEEmrVWD89Y7OxC6wDZycpA8habzHsAFHp19tfScQPPrCRv
    CGPUhHT7RPT9K/QKvdLGq8IKvLFALTSjEzARMA8GA1UdEwEB/wQFMAMBAf8wCgYI
    KoZIzj0EAwIDRwAwRAIgaCpa17E+jN6xNHhp2/4crB4lJPEi8sTLyq35pc1vHU0C
    IG0NTBoQUqI2Fh5p7BP/NT1eayi01Rmh6gt2m2WPNTIZ
    -----END CERTIFICATE-----
ClusterName: demo.example.com
KeypairIDs:
  kubernetes-ca: "7000000000000000000000000001"
KubeProxy:
  clusterCIDR: 100.96.0.0/11
  image: registry.k8s.io/kube-proxy:v1.34.7@sha256:3dccc019b86766b9d73369277ced6f30239caa6e8e0e59da744dcc9fae35b3d9
KubeletConfig:
  clusterDNS: 100.64.0.10
  clusterDomain: cluster.local
KubernetesVersion: 1.34.7
Networking:
  cilium:
    etcdManaged: true
  serviceClusterIPRange: 100.64.0.0/13
containerdConfig:
  version: 2.2.4
usesLegacyGossip: false
usesNoneDNS: false
