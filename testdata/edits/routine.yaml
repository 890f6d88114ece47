# Edits of a spec that need nobody's attention. The real kOps renders each, and the gate may find nothing in it but rolls.
# Each has merge patches for the spec of the cluster, the control plane's group or the workers'. A mapping patches the
# items of a list by their names. `first` is an edit of both sides.
more pods: {cluster: {kubelet: {maxPods: 60}}}
more pods in one group: {nodes: {kubelet: {maxPods: 200}}}
a louder API server: {cluster: {kubeAPIServer: {logLevel: 4}}}
a patch of Kubernetes: {cluster: {kubernetesVersion: 1.34.8}}
cert-manager: {cluster: {certManager: {enabled: true}}}
metrics-server: {cluster: {metricsServer: {enabled: true, insecure: true}}}
the cluster autoscaler: {cluster: {clusterAutoscaler: {enabled: true}}}
the node problem detector: {cluster: {nodeProblemDetector: {enabled: true}}}
the load balancer controller: {cluster: {certManager: {enabled: true}, awsLoadBalancerController: {enabled: true}}}
more workers: {nodes: {minSize: 2, maxSize: 6}}
a larger type: {nodes: {machineType: m5.xlarge}}
a larger control plane: {control-plane: {machineType: m5.large}}
another image: {nodes: {image: ami-1e749f67}}
a larger root disk: {nodes: {rootVolumeSize: 200}}
a faster root disk: {nodes: {rootVolumeIops: 4000, rootVolumeThroughput: 250}}
a label: {nodes: {nodeLabels: {team: search}}}
a taint: {nodes: {taints: ["dedicated=search:PreferNoSchedule"]}}
a group's tags: {nodes: {cloudLabels: {team: search}}}
spot instances:
  nodes: {mixedInstancesPolicy: {instances: [m5.large, m5.xlarge], onDemandAboveBase: 0, spotAllocationStrategy: capacity-optimized}}
a warm pool: {nodes: {warmPool: {minSize: 1}}}
detailed monitoring: {nodes: {detailedInstanceMonitoring: true}}
reserved resources: {cluster: {kubelet: {kubeReserved: {cpu: 100m, memory: 256Mi}, systemReserved: {cpu: 100m, memory: 128Mi}}}}
more memory for etcd: {cluster: {etcdClusters: {main: {memoryRequest: 512Mi}}}}
shorter backups: {cluster: {etcdClusters: {main: {manager: {backupRetentionDays: 30}}}}}
Cilium's metrics: {cluster: {networking: {cilium: {enablePrometheusMetrics: true}}}}
a permission for the workers:
  cluster: {additionalPolicies: {node: '[{"Effect": "Allow", "Action": ["s3:GetObject"], "Resource": ["arn:aws:s3:::assets/*"]}]'}}
another name in the certificate: {cluster: {additionalSans: [k8s.example.com]}}
more watches: {cluster: {sysctlParameters: [fs.inotify.max_user_watches=524288]}}
a feature gate: {cluster: {kubelet: {featureGates: {GracefulNodeShutdown: "true"}}}}
more memory for CoreDNS: {cluster: {kubeDNS: {memoryRequest: 128Mi, memoryLimit: 512Mi}}}
the snapshot controller: {cluster: {certManager: {enabled: true}, snapshotController: {enabled: true}}}
more requests at once: {cluster: {kubeAPIServer: {maxRequestsInflight: 800}}}
another office: {cluster: {kubernetesApiAccess: [198.51.100.0/24, 203.0.113.0/24]}}
Hubble: {cluster: {certManager: {enabled: true}, networking: {cilium: {hubble: {enabled: true}}}}}
a slower roll: {cluster: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}}
images are collected sooner: {cluster: {kubelet: {imageGCHighThresholdPercent: 75, imageGCLowThresholdPercent: 60}}}
an idle timeout for instances: {nodes: {maxInstanceLifetime: 720h}}
compressed user data: {nodes: {compressUserData: true}}
a node-local DNS cache:
  first: {cluster: {kubeProxy: {enabled: true}, networking: {cilium: {enableNodePort: false}}}}
  cluster: {kubeDNS: {nodeLocalDNS: {enabled: true}}}
a managed policy: {cluster: {externalPolicies: {node: ["arn:aws:iam::aws:policy/AmazonSSMManagedInstanceCore"]}}}
