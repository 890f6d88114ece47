apiVersion: v1
kind: Pod
metadata:
  name: etcd-manager-cilium
  namespace: kube-system
spec:
  containers:
  - args:
    - --backup-store=s3://demo-state/demo.example.com/backups/etcd/cilium
    - --client-urls=https://__name__:4003
    - --grpc-port=3991
    - --peer-urls=https://__name__:2382
    - --volume-name-tag=k8s.io/etcd/cilium
    - --volume-provider=aws
    - --volume-tag=k8s.io/etcd/cilium
    - --volume-tag=k8s.io/role/control-plane=1
    - --volume-tag=kubernetes.io/cluster/demo.example.com=owned
    image: registry.k8s.io/etcd-manager/etcd-manager-slim:v3.0.20260707@sha256:35e5cd9b0fd930e7490ecf95d6bd079f104cc2991206f7cb096d6911807b3a91
    name: etcd-manager
