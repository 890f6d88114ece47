package shell

// PlanFile is where advice has a plan saved.
const PlanFile = "tfplan"

// The values of --stage.
const (
	ControlPlaneStage = "control-plane" // leaves the workers for later
	BalancerStage     = "load-balancer" // leaves the deletion of the API's classic load balancer for later
)

// SavePlan checks a plan, and saves it for ApplyPlan.
func SavePlan() Command { return Ours("check").Flag("--save-plan", PlanFile) }

// SaveStage is SavePlan for a first stage, or with no name, for the whole.
func SaveStage(name string) Command {
	if name == "" {
		return SavePlan()
	}
	return Ours("check").Flag("--stage", name).Flag("--save-plan", PlanFile)
}

// ApplyPlan applies the plan that was saved.
func ApplyPlan() Command { return Terraform("apply").Operand(PlanFile) }

// RollingUpdate is kOps's command that replaces the outdated nodes of some groups, or with none, of all.
func RollingUpdate(cluster string, groups ...string) Command {
	command := kops(rollVerb, cluster)
	for _, name := range groups {
		command = command.DataFlag("--instance-group", name)
	}
	return command
}

// Generate has kOps write a cluster's files again. It lacks --out, as only the command line can tell the directory.
func Generate(cluster string) Command {
	return kops(generateVerb, cluster).Operand("--target=terraform")
}

// GenerateIn renders the spec in a directory, which is named from the root module.
func GenerateIn(dir string) Command { return Ours("generate").Flag("--dir", dir) }

const (
	rollVerb     = "rolling-update cluster"
	generateVerb = "update cluster"
)

// IsRollingUpdate reports whether RollingUpdate made the command.
func (c Command) IsRollingUpdate() bool { return c.Verb == rollVerb }

// IsGenerate reports whether Generate made the command.
func (c Command) IsGenerate() bool { return c.Verb == generateVerb }

// ExportKubeconfig points the user's kubeconfig at the load balancer that a cluster has now.
func ExportKubeconfig(cluster string) Command { return kops("export kubeconfig", cluster) }

// RestartController deletes the pods of kops-controller, for their DaemonSet to start them again. kOps names a
// kubeconfig's context after the cluster.
func RestartController(cluster string) Command {
	return Other("kubectl", "delete pods").DataFlag("--context", cluster).Flag("--namespace", "kube-system").Flag("--selector", "k8s-app=kops-controller")
}

// Drain moves the pods off the nodes of a group.
func Drain(cluster, group string) Command {
	return Other("kubectl", "drain").DataFlag("--context", cluster).DataFlag("--selector", "kops.k8s.io/instancegroup="+group).
		Flag("--ignore-daemonsets", "").Flag("--delete-emptydir-data", "")
}

func kops(verb, cluster string) Command { return Other("kops", verb).DataFlag("--name", cluster) }
