package tfplan

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/textfile"
)

// MaxSize bounds a plan's JSON, after decompression.
const MaxSize = 256 << 20

const eventStream = "the event stream of `terraform plan -json`"

// Read parses a plan as pipelines store it: plain or gzipped, in UTF-8 or, with a byte order mark, UTF-16.
func Read(r io.Reader) (*Plan, error) {
	buffered := bufio.NewReader(r)
	r = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, notAPlan("a damaged gzip file")
		}
		r = unzipped
	}
	data, err := io.ReadAll(io.LimitReader(textfile.NewReader(r), MaxSize+1))
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, notAPlan("cut off")
	case err != nil:
		return nil, notAPlan(fmt.Sprintf("unreadable (%v)", err))
	case len(data) > MaxSize:
		return nil, diag.Errorf(diag.CodeLimit, "The plan is larger than the limit of %d MiB.", MaxSize>>20).
			Fixf("Check that it is one plan's JSON. If so, split the configuration.")
	}
	return Parse(data)
}

func explainUnreadable(data []byte, err error) error {
	if diag.HasCode(err, diag.CodeBadPlan) {
		return err
	}
	return notAPlan(describeUnreadable(data, err))
}

func describeUnreadable(data []byte, err error) string {
	data = bytes.TrimSpace(data)
	head := data[:min(len(data), 4096)]
	_, wrongShape := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case len(data) == 0:
		return "empty"
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return "a binary plan file"
	case bytes.Contains(head, []byte(`"@level"`)):
		return eventStream
	case wrongShape:
		return "JSON of another kind"
	case strings.Contains(err.Error(), "unexpected end"):
		return "cut off"
	case strings.Contains(err.Error(), "after top-level value"):
		return "JSON followed by other text"
	case data[0] == '{':
		return "malformed JSON"
	default:
		return "not JSON: perhaps a plan as text, or a wrapper's log"
	}
}

func notAPlan(what string) error {
	return diag.Errorf(diag.CodeBadPlan, "Expected the JSON of a plan, but the input is %s.", what).
		Fixf("Make it with:\n  terraform plan -out=tfplan\n  terraform show -json tfplan > plan.json")
}
