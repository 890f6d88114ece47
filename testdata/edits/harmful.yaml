# Edits of a spec that the real kOps accepts, and that do harm. Each must get the finding `want`, which `says` something.
# routine.yaml describes the patches.
another port: {cluster: {kubeAPIServer: {securePort: 6443}}, want: outage, says: securePort}
only on loopback: {cluster: {kubeAPIServer: {bindAddress: 127.0.0.1}}, want: outage, says: bindAddress}
nothing in place of kube-proxy: {cluster: {networking: {cilium: {enableNodePort: false}}}, want: outage, says: no kube-proxy}
no RBAC: {cluster: {authorization: {rbac: null, alwaysAllow: {}}}, want: exposure, says: turns authorization off}
anonymous kubelets: {cluster: {kubelet: {anonymousAuth: true}}, want: exposure, says: no credentials}
a gate that is gone: {cluster: {kubelet: {featureGates: {PodSecurity: "true"}}}, want: outage, says: PodSecurity}
an admission plugin that is gone:
  {cluster: {kubeAPIServer: {appendAdmissionPlugins: [SecurityContextDeny]}}, want: outage, says: SecurityContextDeny}
a tiny root disk: {nodes: {rootVolumeSize: 1}, want: outage, says: root disk of 1 GiB}
another backup store:
  {cluster: {etcdClusters: {main: {backups: {backupStore: "s3://kops-state/elsewhere"}}}}, want: outage, says: empty cluster}
another domain: {cluster: {clusterDNSDomain: k8s.internal}, want: outage, says: cluster domain}
another etcd port: {cluster: {kubeAPIServer: {etcdServers: ["https://127.0.0.1:4999"]}}, want: unreviewed, says: etcdServers}
a resolver that is not there: {cluster: {kubelet: {resolvConf: /etc/none}}, want: unreviewed, says: resolvConf}
no controllers: {cluster: {kubeControllerManager: {controllers: [bootstrapsigner]}}, want: unreviewed, says: controllers}
all memory reserved: {nodes: {kubelet: {kubeReserved: {memory: 64Gi}}}, want: unreviewed, says: kubeReserved}
a proxy that is not there: {cluster: {egressProxy: {httpProxy: {host: proxy.invalid, port: 3128}}}, want: unreviewed, says: egressProxy}
no forwarding: {cluster: {sysctlParameters: [net.ipv4.ip_forward=0]}, want: unreviewed, says: sysctlParameters}
no launches: {control-plane: {suspendProcesses: [Launch]}, want: outage, says: Launch}
SSH from anywhere: {cluster: {sshAccess: [0.0.0.0/1, 128.0.0.0/1]}, want: exposure, says: tcp 22}
the control plane may not attach volumes:
  cluster: {additionalPolicies: {master: '[{"Effect": "Deny", "Action": ["ec2:AttachVolume"], "Resource": ["*"]}]'}}
  want: outage
  says: AttachVolume
a hook that reboots: {nodes: {hooks: [{name: x.service, manifest: "ExecStart=/sbin/reboot"}]}, want: unreviewed, says: hooks}
