package catalog

// The listings of what a cluster uses. Each is asked by the name of its scope, and has these attributes.
const (
	MachineImages     = "machine images"         // name, architecture, root_device, root_size
	InstanceTypes     = "instance types"         // architectures, zones
	EncryptionKeys    = "KMS keys"               // is_enabled
	ManagedPolicies   = "managed IAM policies"   // policy
	TemplateUserData  = "user data of instances" // user_data; the name is a version, and the parent its template's ID
	WarmPools         = "warm pools"             // Launches; the parent is the group's name
	DetachedInstances = "detached instances"     // group; the parent is the cluster's name
)

// What $Latest and $Default stand for, as attributes of a live launch template. They are not under Terraform's names,
// or an expression would take them for the values after the apply.
const (
	LatestVersionNumber  = "latest_version_number"
	DefaultVersionNumber = "default_version_number"
)
