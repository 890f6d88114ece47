package tfplan

import (
	"encoding/json"
	"errors"
	"io"
)

var (
	errWrongShape   = errors.New("a value is of another kind")
	errTrailingText = errors.New("text follows the document")
)

// stream walks a plan's JSON without holding it: a plan says each value four times, and one of those is kept.
type stream struct{ *json.Decoder }

// fullReads fills the decoder's buffer each time. It scans a run of spaces again after every read, so with short
// reads a long run takes quadratic time.
type fullReads struct{ io.Reader }

func (r fullReads) Read(buffer []byte) (n int, err error) {
	for n < len(buffer) && err == nil {
		var more int
		more, err = r.Reader.Read(buffer[n:])
		n += more
	}
	return n, err
}

// readDocument decodes the resources one by one, passes over the large members that say them again, and then decodes
// the rest, which is small, as a whole.
func readDocument(r io.Reader) (*document, error) {
	s := stream{json.NewDecoder(fullReads{r})}
	s.UseNumber()
	doc := &document{}
	rest := map[string]json.RawMessage{}
	err := s.inside('{', func() error {
		token, err := s.Token()
		if err != nil {
			return err
		}
		switch name, _ := token.(string); name {
		case "resource_changes":
			return s.entries(&doc.ResourceChanges)
		case "resource_drift":
			return s.entries(&doc.ResourceDrift)
		case "planned_values", "prior_state", "values":
			rest[name], err = s.skip(0)
		default:
			var raw json.RawMessage
			err = s.Decode(&raw)
			rest[name] = raw
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := s.requireEnd(); err != nil {
		return nil, err
	}
	return doc, doc.decodeRest(rest)
}

// inside calls each for every member or element of the next value, which may be null.
func (s stream) inside(opening json.Delim, each func() error) error {
	token, err := s.Token()
	switch {
	case err != nil || token == nil:
		return err
	case token != opening:
		return errWrongShape
	}
	return s.toClosing(each)
}

func (s stream) toClosing(each func() error) error {
	for s.More() {
		if err := each(); err != nil {
			return err
		}
	}
	_, err := s.Token()
	return err
}

func (s stream) entries(into *[]entry) error {
	*into = append([]entry{}, *into...)
	return s.inside('[', func() error {
		var next entry
		err := s.Decode(&next)
		*into = append(*into, next)
		return err
	})
}

// skip passes over a value, and returns a stand-in that says whether it was null.
func (s stream) skip(depth int) (json.RawMessage, error) {
	const deepest = 100 // modules do not nest that far
	whole := func() error { return s.Decode(new(present)) }
	if depth > deepest {
		return nil, whole()
	}
	token, err := s.Token()
	switch token {
	case nil:
		return json.RawMessage("null"), err
	case json.Delim('['):
		err = s.toClosing(func() error { _, err := s.skip(depth + 1); return err })
	case json.Delim('{'):
		err = s.toClosing(func() error {
			name, err := s.Token()
			if err == nil && name == "resources" {
				return s.inside('[', whole) // which is much faster than by tokens
			} else if err == nil {
				_, err = s.skip(depth + 1)
			}
			return err
		})
	}
	return json.RawMessage("{}"), err
}

func (s stream) requireEnd() error {
	_, err := s.Token()
	if _, isText := errors.AsType[*json.SyntaxError](err); err == nil || isText {
		return errTrailingText
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
