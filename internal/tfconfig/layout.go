package tfconfig

// The files that kops-adopt writes into a configuration.
const (
	OverrideFile = "kops-adopt_override.tf"
	BlocksFile   = "kops-adopt_blocks.tf"
	DataFile     = "kops-adopt_data.tf"
)

// Layout is what running Terraform on a copy of a configuration takes.
type Layout struct {
	Root      string // absolute, with links resolved
	DataDir   string // .terraform, or TF_DATA_DIR; absolute
	Workspace string

	LocalModules   map[string]string // directories relative to Root, by the key of Terraform's module manifest
	MissingModules []string          // the keys of modules that `init` has yet to install
	Providers      []string          // the type names of the providers in use

	Backend        BackendBlock
	WithoutBackend Files // the files that declare a backend, with that block taken out
	Encrypted      bool  // OpenTofu's state encryption is configured

	VarFiles  []string // absolute, in command-line order
	Variables []byte   // a tfvars file of the values that came from --var and TF_VAR_*
}

// BackendBlock is a configuration that declares the root module's backend and nothing else.
type BackendBlock struct {
	Type string // empty without a block; "cloud" for a cloud block
	File Files
}
