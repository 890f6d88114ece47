package model

// The files that kops-adopt writes into a configuration.
const (
	OverrideFile = "kops-adopt_override.tf"
	BlocksFile   = "kops-adopt_blocks.tf"
	DataFile     = "kops-adopt_data.tf"
)

// Files maps paths, relative to the root module, to contents. Nil content stands for no file.
type Files map[string][]byte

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

// Backend is where the state lives.
type Backend struct {
	Type      string
	Location  string
	Workspace string
	Locks     bool
	Hosted    bool // HCP Terraform, whose runs use variables that only it knows
}

// Tool is a version of Terraform or OpenTofu.
type Tool struct {
	OpenTofu     bool
	Major, Minor int
	Version      string
}

// Name is the program's name for people.
func (t Tool) Name() string {
	if t.OpenTofu {
		return "OpenTofu"
	}
	return "Terraform"
}

// AtLeast compares with a version 1.minor.
func (t Tool) AtLeast(minor int) bool { return t.Major > 1 || t.Minor >= minor }

// HasImportBlocks reports whether one plan can import everything.
func (t Tool) HasImportBlocks() bool { return t.AtLeast(5) }

// BackupPrefix starts the default name of a workspace's backups. The usual ignore pattern for states matches it.
func BackupPrefix(workspace string) string { return "terraform.tfstate.kops-adopt-" + workspace + "-" }
