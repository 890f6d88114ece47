package tfplan

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/textfile"
)

// MaxSize bounds a plan's JSON, after decompression.
const MaxSize = 256 << 20

const eventStream = "the event stream of `terraform plan -json`"

// Read parses a plan as pipelines store it: plain or gzipped, in UTF-8 or, with a byte order mark, UTF-16.
func Read(r io.Reader) (*Plan, error) { return readAtMost(r, MaxSize) }

func readAtMost(r io.Reader, maxSize int64) (*Plan, error) {
	buffered := bufio.NewReader(r)
	r = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, notAPlan("a damaged gzip file")
		}
		r = unzipped
	}
	limited := &io.LimitedReader{R: textfile.NewReader(r), N: maxSize + 1}
	plan, err := parse(limited)
	if limited.N == 0 {
		return nil, diag.Errorf(diag.CodeLimit, "The plan is larger than the limit of %d MiB.", maxSize>>20).
			Fixf("Check that it is one plan's JSON. If so, split the configuration.")
	}
	return plan, err
}

func explainUnreadable(head []byte, err error) error {
	if diag.HasCode(err, diag.CodeBadPlan) {
		return err
	}
	return notAPlan(describeUnreadable(bytes.TrimSpace(head), err))
}

func describeUnreadable(head []byte, err error) string {
	_, wrongShape := errors.AsType[*json.UnmarshalTypeError](err)
	_, wrongSyntax := errors.AsType[*json.SyntaxError](err)
	isAtEnd := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	switch {
	case len(head) == 0 && errors.Is(err, io.EOF):
		return "empty"
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return "a binary plan file"
	case bytes.Contains(head, []byte(`"@level"`)):
		return eventStream
	case wrongShape || errors.Is(err, errWrongShape):
		return "JSON of another kind"
	case isAtEnd:
		return "cut off"
	case errors.Is(err, errTrailingText):
		return "JSON followed by other text"
	case !wrongSyntax:
		return fmt.Sprintf("unreadable (%v)", err)
	case bytes.HasPrefix(head, []byte("{")):
		return "malformed JSON"
	default:
		return "not JSON: perhaps a plan as text, or a wrapper's log"
	}
}

func notAPlan(what string) error {
	return diag.Errorf(diag.CodeBadPlan, "Expected the JSON of a plan, but the input is %s.", what).
		Advising(HowToMake())
}

// HowToMake says how to get the JSON of a plan.
func HowToMake() diag.Advice {
	return diag.Advise("Make it with:", shell.Terraform("plan -out=tfplan"), shell.Terraform("show -json tfplan > plan.json"))
}
