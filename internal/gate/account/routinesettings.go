package account

// class says what becomes of some settings that no need has read. The one with the longest path counts, so a section
// gives its fields a default.
type class struct {
	reason string
	// paths are as kOps's schema has them for a cluster or a group. A * stands for any one key.
	paths string
	// onlyIf leaves the values in doubt that it does not accept.
	onlyIf func(change) bool
	// follows is for what only a node is told: the settings of the spec that kOps derives it from.
	follows string
}

// The reasons that the code asks for.
const (
	inDoubt           = "a need rests on it, or it runs as root"
	followsTheVersion = "it follows the version of Kubernetes"
)

var classes = []class{
	{reason: inDoubt, paths: `kubeAPIServer kubeControllerManager kubeScheduler cloudControllerManager etcdClusters kubelet kubeProxy
		containerd containerRuntime docker networking kubeDNS externalDns dnsZone authentication authorization nodeAuthorization
		encryptionConfig egressProxy hooks fileAssets additionalUserData addons assets cloudConfig cloudProvider project
		clusterDNSDomain nonMasqueradeCIDR podCIDR serviceClusterIPRange masterInternalName masterPublicName isolateMasters
		configBase configStore keyStore secretStore gossipConfig dnsControllerGossipConfig serviceAccountIssuerDiscovery
		useHostCertificates volumeMounts`},

	{reason: "it shows in the resources, where the needs read it", paths: `api additionalNetworkCIDRs additionalPolicies externalPolicies
		iam cloudLabels DisableSubnetTags kubernetesApiAccess sshAccess nodePortAccess sshKeyName networkCIDR networkID subnets topology target
		etcdClusters.etcdMembers kubeAPIServer.apiServerCount
		additionalSecurityGroups securityGroupOverride associatePublicIp externalLoadBalancers image machineType manager role zones tenancy
		minSize maxSize maxPrice mixedInstancesPolicy capacityRebalance cpuCredits spotDurationInMinutes instanceInterruptionBehavior
		maxInstanceLifetime instanceProtection instanceMetadata detailedInstanceMonitoring suspendProcesses compressUserData volumes
		rootVolumeSize rootVolumeType rootVolumeIops rootVolumeThroughput rootVolumeEncryption rootVolumeEncryptionKey
		rootVolumeOptimization rootVolumeDeleteOnTermination gcpProvisioningModel guestAccelerators warmPool`},
	{reason: "the need for versions reads it in what the nodes run", paths: "kubernetesVersion etcdClusters.version"},
	{reason: followsTheVersion, onlyIf: isOfItsVersion, paths: "kubeAPIServer.image kubeControllerManager.image kubeScheduler.image kubeProxy.image"},
	{reason: "it is the next release, or a patch", onlyIf: isASmallStep, paths: "containerd.version containerd.runc.version networking.*.version"},

	{reason: "it is an add-on that nothing rests on", paths: `awsLoadBalancerController certManager clusterAutoscaler karpenter metricsServer
		nodeProblemDetector nodeTerminationHandler podIdentityWebhook snapshotController autoscale autoscalePriority
		cloudConfig.awsEBSCSIDriver cloudConfig.manageStorageClasses externalDns.watchIngress
		containerd.nvidiaGPU containerd.gvisor containerd.installCriCtl containerd.installNerdCtl
		networking.cilium.hubble networking.cilium.ingress networking.cilium.gatewayAPI`},
	{reason: "it says how kOps goes about its work", paths: "channel rollingUpdate updatePolicy packages ntp"},
	{reason: "it only adds to what is accepted", onlyIf: onlyAddsEntries, paths: "additionalSans serviceAccountIssuerDiscovery.additionalAudiences"},
	{reason: "it says where pods go", paths: `nodeLabels taints kubelet.nodeLabels kubelet.taints kubeDNS.tolerations externalDns.priorityClassName
		*.podAnnotations kubeDNS.nodeLocalDNS.podAnnotations networking.cilium.agentPodAnnotations networking.cilium.operatorPodAnnotations`},

	{reason: "it says what is logged or measured", paths: `*.logLevel *.logFormat *.enableProfiling *.enableContentionProfiling
		kubeAPIServer.auditLogFormat kubeAPIServer.auditLogMaxAge kubeAPIServer.auditLogMaxBackups kubeAPIServer.auditLogMaxSize
		kubeAPIServer.auditLogPath kubeAPIServer.eventTTL kubeProxy.metricsBindAddress
		kubelet.containerLogMaxFiles kubelet.containerLogMaxSize kubelet.volumeStatsAggPeriod kubelet.housekeepingInterval
		etcdClusters.manager.logLevel etcdClusters.manager.listenMetricsURLs
		networking.*.logLevel networking.calico.logSeverityScreen networking.calico.bpfLogLevel networking.canal.logSeveritySys
		networking.*.prometheusMetricsEnabled networking.*.prometheusMetricsPort networking.*.prometheusGoMetricsEnabled
		networking.*.prometheusProcessMetricsEnabled networking.*.typhaPrometheusMetricsEnabled networking.*.typhaPrometheusMetricsPort
		networking.cilium.debug networking.cilium.metrics networking.cilium.enablePrometheusMetrics networking.cilium.agentPrometheusPort
		networking.cilium.monitorAggregation`},
	{reason: "it says what is measured, or how long backups are kept", onlyIf: hasEntries(`^ETCD_(LISTEN_METRICS_URLS|METRICS|MANAGER_\w+_RETENTION)$`),
		paths: "etcdClusters.manager.env"},
	{reason: "it says how often backups are made, and how long they are kept", onlyIf: isPositive,
		paths: "etcdClusters.manager.backupInterval etcdClusters.manager.backupRetentionDays"},

	{reason: "it is a request that a small node can meet", onlyIf: isAtMost("2", "4Gi"), paths: `*.cpuRequest *.memoryRequest networking.*.cpuRequest
		networking.*.memoryRequest kubeDNS.nodeLocalDNS.cpuRequest kubeDNS.nodeLocalDNS.memoryRequest`},
	{reason: "it leaves a program more room than before", onlyIf: isLoosened, paths: "*.cpuLimit *.memoryLimit"},
	{reason: "it leaves most of a small node to pods", onlyIf: isAtMost("1", "2Gi"), paths: `kubelet.kubeReserved.cpu kubelet.kubeReserved.memory
		kubelet.systemReserved.cpu kubelet.systemReserved.memory kubelet.evictionHard kubelet.evictionSoft kubelet.evictionMinimumReclaim`},
	{reason: "it leaves most of a small disk to pods", onlyIf: isAtMost("0", "10Gi"),
		paths: "kubelet.kubeReserved.ephemeral-storage kubelet.systemReserved.ephemeral-storage"},
	{reason: "it leaves room for a node's own pods", onlyIf: isAtLeast(10), paths: "kubelet.maxPods"},
	{reason: "it is a limit that a cluster's own programs stay within", onlyIf: isAtLeast(100), paths: `kubelet.podPidsLimit
		kubeAPIServer.maxRequestsInflight kubeAPIServer.maxMutatingRequestsInflight kubeAPIServer.http2MaxStreamsPerConnection
		kubeProxy.conntrackMaxPerCore kubeProxy.conntrackMin`},
	{reason: "it tunes how fast something is done", onlyIf: isPositive, paths: `*.kubeAPIQPS *.kubeAPIBurst kubeScheduler.qps kubeScheduler.burst
		kubelet.registryPullQPS kubelet.registryBurst kubelet.eventQPS kubelet.eventRecordQPS kubelet.eventBurst kubelet.maxParallelImagePulls
		kubeAPIServer.deleteCollectionWorkers cloudControllerManager.concurrentNodeSyncs
		kubeControllerManager.concurrentDeploymentSyncs kubeControllerManager.concurrentEndpointSyncs kubeControllerManager.concurrentJobSyncs
		kubeControllerManager.concurrentHorizontalPodAustoscalerSyncs kubeControllerManager.concurrentNamespaceSyncs
		kubeControllerManager.concurrentRcSyncs kubeControllerManager.concurrentReplicasetSyncs kubeControllerManager.concurrentServiceSyncs
		kubeControllerManager.concurrentResourceQuotaSyncs kubeControllerManager.concurrentServiceaccountTokenSyncs
		kubeDNS.cacheMaxSize kubeDNS.cacheMaxConcurrent networking.*.typhaReplicas`},
	{reason: "it tunes how pods are scaled, stopped and cleaned up after", paths: `kubelet.serializeImagePulls
		kubelet.imageGCHighThresholdPercent kubelet.imageGCLowThresholdPercent kubelet.imageMaximumGCAge kubelet.imageMinimumGCAge
		kubelet.shutdownGracePeriod kubelet.shutdownGracePeriodCriticalPods kubelet.evictionSoftGracePeriod kubelet.evictionMaxPodGracePeriod
		kubelet.evictionPressureTransitionPeriod kubelet.cpuCFSQuota kubelet.streamingConnectionIdleTimeout
		kubelet.crashLoopBackOffMaxContainerRestartPeriod kubeControllerManager.terminatedPodGCThreshold
		kubeControllerManager.horizontalPodAutoscalerCpuInitializationPeriod kubeControllerManager.horizontalPodAutoscalerDownscaleStabilization
		kubeControllerManager.horizontalPodAutoscalerInitialReadinessDelay kubeControllerManager.horizontalPodAutoscalerSyncPeriod
		kubeControllerManager.horizontalPodAutoscalerTolerance
		kubeAPIServer.defaultNotReadyTolerationSeconds kubeAPIServer.defaultUnreachableTolerationSeconds`},
	{reason: "it sizes a table or a buffer of the kernel", paths: "sysctlParameters", onlyIf: hasEntries(`^(fs\.(inotify\.\w+|file-max|aio-max-nr)|` +
		`vm\.(max_map_count|swappiness)|kernel\.pid_max|net\.core\.(somaxconn|netdev_max_backlog|[rw]mem_max)|net\.netfilter\.nf_conntrack_max|` +
		`net\.ipv4\.tcp_(keepalive_\w+|max_syn_backlog|fin_timeout)) ?= ?[1-9]\d*$`)},

	{reason: "each node is replaced, so none keeps the rules of the old mode", onlyIf: isAmong("iptables ipvs nftables"), paths: "kubeProxy.proxyMode"},
	{reason: "it is the login for a registry", onlyIf: hasKey(`\.registry\.configs\..*\.auth\.\w+$`), paths: "containerd.configAdditions"},
	{reason: "kOps sets it by the kind of DNS", follows: "topology.dns", paths: "externalDns.provider"},

	{reason: "it turns a cache of DNS on or off, whose old pods stay", paths: "kubeDNS.nodeLocalDNS.enabled kubeDNS.nodeLocalDNS.forwardToKubeDNS"},
	{reason: "kOps sets it for that cache", follows: "kubeDNS.nodeLocalDNS.enabled", paths: "kubeDNS.nodeLocalDNS.localIP kubelet.clusterDNS"},
	{reason: "kOps sets it for metrics-server", follows: "metricsServer", paths: "kubeAPIServer.enableAggregatorRouting"},
}

// classesOfNodes are for what only a node is told, and kOps's schema lacks.
var classesOfNodes = []class{
	{reason: "it says how the node's own system is kept up", paths: "UpdatePolicy Packages"},
	{follows: "api topology", paths: "configStore.keypairs configStore.secrets"},
	{reason: "it says where the API is, as kOps finds that in AWS", paths: "ApiserverAdditionalIPs APIServerIPs"},
	{reason: "it only saves a new node a download", paths: "images warmPoolImages EnableLifecycleHook DefaultMachineType NvidiaGPU GVisor"},
	{follows: "api masterPublicName additionalSans kubernetesApiAccess topology", paths: "API usesNoneDNS usesLegacyGossip"},
	{follows: "etcdClusters", paths: "EtcdClusterNames etcdManifests UseCiliumEtcd"},
	{follows: "networking", paths: "InstallCNIAssets UsesKubenet"},
	{follows: "cloudConfig", paths: "disableSecurityGroupIngress elbSecurityGroup nlbSecurityGroupMode nodeIPFamilies useIPBasedNodeNames"},
	{follows: "kubeAPIServer.serviceNodePortRange", paths: "ServiceNodePortRange"},
	{follows: "ntp", paths: "NTPUnmanaged"},
}

// What kOps changes by itself in sections that are in doubt otherwise, with a new version of its own or of Kubernetes.
// Its outputs prove which: a test fails on any other.
const (
	followsKops = followsKubernetes + ` containerRuntime docker.skipInstall containerd.configOverride masterInternalName configStore
		kubeDNS.nodeLocalDNS.image kubeDNS.replicas kubelet.registerSchedulable kubelet.hostnameOverride kubeProxy.hostnameOverride
		kubeAPIServer.image kubeControllerManager.image kubeScheduler.image kubeProxy.image cloudConfig.gcpPDCSIDriver cloudControllerManager.clusterCIDR
		etcdClusters.enableEtcdTLS etcdClusters.enableTLSAuth etcdClusters.provider networking.cilium.version
		networking.cilium.cniExclusive networking.cilium.enableLocalRedirectPolicy networking.cilium.enableHostFirewall`

	followsKubernetes = `containerd.version containerd.runc.version containerd.sandboxImage kubelet.podInfraContainerImage
		kubelet.networkPluginName kubelet.nonMasqueradeCIDR kubelet.protectKernelDefaults kubelet.cloudProvider kubeAPIServer.cloudProvider kubeControllerManager.cloudProvider
		cloudControllerManager.image cloudControllerManager.enableLeaderMigration`
)

// goesWithDNS is what has no use once a cluster gives up gossip or its hosted zone. The review has that change itself.
const goesWithDNS = "dnsZone masterPublicName externalDns gossipConfig dnsControllerGossipConfig"
