package match

import (
	"errors"
	"fmt"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

// missingReferent is why a reference has no value: what it refers to has no live object.
type missingReferent struct {
	address addrs.Address
	found   *lookup
}

func (o *missingReferent) Error() string {
	return fmt.Sprintf("it depends on %s, whose value only Terraform can tell", o.address)
}

// declined is why a resource is not of a shape that kOps writes.
type declined string

func (d declined) Error() string { return string(d) }

// subject implements catalog.Subject.
type subject struct {
	*matcher
	declared  *tfconfig.Declared
	evaluator tfconfig.Evaluator
	offline   bool
	problem   error
}

func (s *subject) fail(err error) { s.problem = tfconfig.FirstCause(s.problem, err) }

func (s *subject) Decline(reason string) { s.fail(declined(reason)) }

func (s *subject) Tags() attrs.Tags { return s.declared.Tags }

func (s *subject) Tag(key string) string {
	if value, known := s.declared.Tags[key]; known {
		return value
	}
	if !s.declared.Kops {
		s.Decline("it has no " + attrs.ClusterTag + " tag, so kOps did not write it")
	}
	return s.Text(addrs.TagPath(key))
}

func (s *subject) Has(path addrs.Path) bool {
	value, err := s.evaluator.Value(s.declared.Address, path)
	return err != nil || !value.IsNull()
}

func (s *subject) Text(path addrs.Path) string {
	text, err := s.text(path)
	if err != nil {
		s.fail(err)
	}
	return text
}

func (s *subject) Known(path addrs.Path) (string, bool) {
	text, err := s.text(path)
	missing, lacksReferent := errors.AsType[*missingReferent](err)
	mayBeKnownLater := errors.Is(err, tfconfig.ErrPending) || lacksReferent && missing.found.isUndecided()
	if mayBeKnownLater {
		s.fail(err)
	}
	return text, err == nil
}

func (s *subject) text(path addrs.Path) (string, error) {
	value, err := s.evaluator.Value(s.declared.Address, path)
	if err != nil {
		return "", err
	}
	if value, err = convert.Convert(value, cty.String); err != nil || value.IsNull() {
		return "", declined(fmt.Sprintf("it has no %s to be recognised by", path))
	}
	return value.AsString(), nil
}

func (s *subject) List(path addrs.Path) []string {
	value, err := s.evaluator.Value(s.declared.Address, path)
	if err != nil {
		s.fail(err)
		return nil
	}
	if value, err = convert.Convert(value, cty.List(cty.String)); err != nil || value.IsNull() {
		return nil
	}
	var elements []string
	for _, element := range value.AsValueSlice() {
		if !element.IsNull() {
			elements = append(elements, element.AsString())
		}
	}
	return elements
}

// referral is a kind of reference: from resources of one type, at one path.
type referral struct {
	resourceType string
	path         addrs.Path
}

func (s *subject) ViaReferrers(resourceType string, path addrs.Path, attribute string) []string {
	var values []string
	for _, referrer := range s.referrersBy(referral{resourceType, path})[s.declared.Address] {
		found, decided := s.lookups[referrer]
		switch {
		case s.offline:
			values = append(values, fmt.Sprintf("(live %s.%s)", referrer, attribute))
		case !decided:
			s.fail(tfconfig.ErrPending)
		case found.isUndecided():
			s.fail(&missingReferent{referrer, found})
		case found.object != nil && found.object.Attributes.Text(attribute) != "":
			values = append(values, found.object.Attributes.Text(attribute))
		}
	}
	return values
}

func (s *subject) referrersBy(how referral) map[addrs.Address][]addrs.Address {
	if s.referrers[how] == nil {
		index := map[addrs.Address][]addrs.Address{}
		for _, declared := range s.Config.Resources {
			if declared.Address.Type != how.resourceType {
				continue
			}
			for _, target := range s.evaluator.References(declared.Address, how.path) {
				index[target] = append(index[target], declared.Address)
			}
		}
		s.referrers[how] = index
	}
	return s.referrers[how]
}
