package match

import (
	"errors"
	"fmt"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/kops-adopt/kops-adopt/internal/model"
)

// obstacle is why a reference has no value: what it refers to has no live object.
type obstacle struct {
	address model.Address
	seen    *sighting
}

func (o *obstacle) Error() string {
	return fmt.Sprintf("it depends on %s, whose value only Terraform can tell", o.address)
}

// declined is why a resource is not of a shape that kOps writes.
type declined string

func (d declined) Error() string { return string(d) }

// subject implements catalog.Subject.
type subject struct {
	*matcher
	declared  *model.Declared
	evaluator model.Evaluator
	offline   bool
	problem   error
}

func (s *subject) fail(err error) { s.problem = model.FirstCause(s.problem, err) }

func (s *subject) Decline(reason string) { s.fail(declined(reason)) }

func (s *subject) Tags() model.Tags { return s.declared.Tags }

func (s *subject) Tag(key string) string {
	if value, known := s.declared.Tags[key]; known {
		return value
	}
	if !s.declared.Kops {
		s.Decline("it has no " + model.ClusterTag + " tag, so kOps did not write it")
	}
	return s.Text(model.TagPath(key))
}

func (s *subject) Has(path model.Path) bool {
	value, err := s.evaluator.Value(s.declared.Address, path)
	return err != nil || !value.IsNull()
}

func (s *subject) Text(path model.Path) string {
	text, err := s.text(path)
	if err != nil {
		s.fail(err)
	}
	return text
}

func (s *subject) Known(path model.Path) (string, bool) {
	text, err := s.text(path)
	if blocker, ok := errors.AsType[*obstacle](err); errors.Is(err, model.ErrPending) || ok && blocker.seen.blocks() {
		s.fail(err)
	}
	return text, err == nil
}

func (s *subject) text(path model.Path) (string, error) {
	value, err := s.evaluator.Value(s.declared.Address, path)
	if err != nil {
		return "", err
	}
	if value, err = convert.Convert(value, cty.String); err != nil || value.IsNull() {
		return "", declined(fmt.Sprintf("it has no %s to be recognised by", path))
	}
	return value.AsString(), nil
}

func (s *subject) List(path model.Path) []string {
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
	path         model.Path
}

func (s *subject) ViaReferrers(resourceType string, path model.Path, field string) []string {
	var values []string
	for _, referrer := range s.referrersBy(referral{resourceType, path})[s.declared.Address] {
		seen, decided := s.sightings[referrer]
		switch {
		case s.offline:
			values = append(values, fmt.Sprintf("(live %s.%s)", referrer, field))
		case !decided:
			s.fail(model.ErrPending)
		case seen.blocks():
			s.fail(&obstacle{referrer, seen})
		case seen.object != nil && seen.object.Attributes[field] != "":
			values = append(values, seen.object.Attributes[field])
		}
	}
	return values
}

func (s *subject) referrersBy(how referral) map[model.Address][]model.Address {
	if s.referrers[how] == nil {
		index := map[model.Address][]model.Address{}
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
