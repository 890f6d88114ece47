// Package cloud holds the questions that are put to AWS and its answers, without the SDK.
package cloud

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
)

// Listing is one question to AWS: what Source, most often a resource type, holds within Scope.
type Listing struct {
	Provider string // the provider block to ask as
	Source   string
	Scope    Scope
}

// Compare orders listings.
func (l Listing) Compare(other Listing) int {
	return cmp.Or(
		strings.Compare(l.Provider, other.Provider),
		strings.Compare(l.Source, other.Source),
		strings.Compare(l.Scope.Parent, other.Scope.Parent),
		strings.Compare(l.Scope.Name, other.Scope.Name),
	)
}

// Scope narrows a listing. Parent is a cluster's name or the ID of the object that contains the ones asked for.
type Scope struct{ Parent, Name string }

// Listed is the answer to a Listing. With Err set, nothing is known: it never means that there are no objects.
type Listed struct {
	Objects []Object
	Err     error
}

// Denial is the error of a listing that AWS will not answer to this caller, however often it is asked.
type Denial struct{ error }

// Deny marks an error as a Denial.
func Deny(err error) error { return Denial{err} }

func (d Denial) Unwrap() error { return d.error }

// IsDenied reports whether the listing was denied.
func (l Listed) IsDenied() bool { return errors.As(l.Err, new(Denial)) }

// Inventory holds answers.
type Inventory map[Listing]Listed

// Detached is the Attachment of a volume that no instance has.
const Detached = "detached"

// Object is something that exists in AWS.
type Object struct {
	ID         string // unique within its type, account and region
	Scope      Scope
	Account    string
	Region     string     // empty for a global service
	Tags       attrs.Tags // nil if they were not read
	Attributes attrs.Attributes
	Created    time.Time
	Attachment string
	Launches   Launches // of an autoscaling group
}

// At returns the tag or the top-level attribute at a path. An object with no id attribute has its ID there.
func (o Object) At(path addrs.Path) (string, bool) {
	if key, isTag := path.TagKey(); isTag {
		value, found := o.Tags[key]
		return value, found
	}
	value, found := o.Attributes.Lookup(string(path))
	if !found && path == "id" {
		return o.ID, true
	}
	return value, found
}
