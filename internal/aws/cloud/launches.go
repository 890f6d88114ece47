package cloud

// Launches say what an autoscaling group would launch now, and what it has launched.
type Launches struct {
	Present     Origin
	Running     map[string]Origin // by the ID of each instance that is not on its way out
	HasWarmPool bool              // whose instances are not among those
}

// Origin is what an instance is launched from: a launch configuration, or a version of a launch template.
type Origin struct {
	Configuration            string
	TemplateID, TemplateName string
	Version                  string // a number; a group may also say $Latest, or $Default, or nothing for that
}

// Equals compares as kOps does. Both versions must be numbers.
func (o Origin) Equals(other Origin) bool {
	return o.Configuration == other.Configuration && o.TemplateID == other.TemplateID && o.Version == other.Version
}
