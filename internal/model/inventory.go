package model

import (
	"strings"
	"time"
)

// Listing is one question to AWS: what Source, most often a resource type, holds within Scope.
type Listing struct {
	Provider string
	Source   string
	Scope    Scope
}

// Scope narrows a listing. Parent is a cluster's name or the ID of the object that contains the ones asked for.
type Scope struct{ Parent, Name string }

// Listed is the answer to a Listing. With Err set, nothing is known: it never means that there are no objects.
type Listed struct {
	Objects []Object
	Err     error
}

// Inventory holds answers.
type Inventory map[Listing]Listed

// Object is something that exists in AWS.
type Object struct {
	ID         string // unique within its type, account and region
	Scope      Scope
	Account    string
	Region     string // empty for a global service
	Tags       Tags   // nil if they were not read
	Attributes Attributes
	Created    time.Time
	Attachment string
}

// Field returns an attribute or, for "tag:KEY", a tag.
func (o Object) Field(name string) (string, bool) {
	if key, isTag := strings.CutPrefix(name, "tag:"); isTag {
		value, found := o.Tags[key]
		return value, found
	}
	value, found := o.Attributes[name]
	if !found && name == "id" {
		return o.ID, true
	}
	return value, found
}

// Identity is who a provider block acts as.
type Identity struct {
	Account   string
	Principal string // an ARN, less any session name
	Region    string
}

// Entry is one resource instance of a state.
type Entry struct {
	Address    Address
	Attributes Attributes
	Tainted    bool
	Deposed    bool // a replacement was left half done
	Legacy     bool // written before Terraform 0.13
}
