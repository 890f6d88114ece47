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
	Copy      Copy

	LocalModules   map[string]string // directories relative to Root, by the key of Terraform's module manifest
	MissingModules []string          // the keys of modules that `init` has yet to install
	Providers      []string          // the type names of the providers in use

	Backend        BackendBlock
	WithoutBackend Files // the files that declare a backend, with that block taken out
	Encrypted      bool  // OpenTofu's state encryption is configured
	Versions       Files // required_version alone, by which a version manager may pick the program

	VarFiles  []string // absolute, in command-line order
	Variables []byte   // a tfvars file of the values that came from --var and TF_VAR_*
	// EarlyVariables is a tfvars file of all values, if a backend, the encryption or a module's source needs any.
	EarlyVariables []byte
}

// Copy says that the root module is a wrapper's copy, which may be deleted at any time. It is zero otherwise.
type Copy struct {
	Home  string // the directory that lasts, whose files the wrapper copies in; absolute
	Cache string // all that may be deleted; absolute
}

// BackendBlock is a configuration that declares the root module's backend, what that refers to, and nothing else.
type BackendBlock struct {
	Type string // empty without a block; "cloud" for a cloud block
	File Files
}

// IsHosted reports whether the state is in HCP Terraform or Terraform Enterprise.
func (b BackendBlock) IsHosted() bool { return b.Type == "cloud" || b.Type == "remote" }
