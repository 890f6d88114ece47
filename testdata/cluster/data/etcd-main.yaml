apiVersion: v1
kind: Pod
metadata:
  name: etcd-manager-main
  namespace: kube-system
spec:
  containers:
  - args:
    - --backup-store=s3://demo-state/demo.example.com/backups/etcd/main
    - --client-urls=https://__name__:4001
    - --grpc-port=3996
    - --peer-urls=https://__name__:2380
    - --volume-name-tag=k8s.io/etcd/main
    - --volume-provider=aws
    - --volume-tag=k8s.io/etcd/main
    - --volume-tag=k8s.io/role/control-plane=1
    - --volume-tag=kubernetes.io/cluster/demo.example.com=owned
    image: registry.k8s.io/etcd-manager/etcd-manager-slim:v3.0.20260707@sha256:35e5cd9b0fd930e7490ecf95d6bd079f104cc2991206f7cb096d6911807b3a91
    name: etcd-manager
