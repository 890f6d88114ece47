package cloud

// Facts are what AWS says of the things that a cluster uses and Terraform does not manage.
// What a map lacks was not read.
type Facts struct {
	Images   map[string]Image        // by ID
	Types    map[string]InstanceType // by name
	Keys     map[string]bool         // whether a KMS key is enabled, by the ID or ARN that names it
	Policies map[string]string       // the documents of managed policies, by ARN

	// Instances are those that kOps counts, by the full name of their autoscaling group.
	Instances map[string][]Instance
}

// Image is a machine image.
type Image struct {
	Exists             bool // and this account may launch it
	Name, Architecture string
	RootDevice         string
	RootGiB            int // of the snapshot, than which no root disk may be smaller
}

// InstanceType is a type of EC2 instance. One that AWS does not know has no zones.
type InstanceType struct {
	Architectures []string
	Zones         []string // that offer it
}

// Instance is a machine of an autoscaling group. One from a launch configuration has no template.
type Instance struct {
	ID, TemplateID, TemplateVersion string
	// IsOutdated is set if kOps wants to replace it: its group would now launch from something else, or it is detached.
	IsOutdated bool
	// UserData is decoded, and may hold secrets. It is read only for an instance that runs the API server.
	UserData string
}
