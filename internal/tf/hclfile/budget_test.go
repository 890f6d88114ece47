package hclfile

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/diag"
)

func TestWorkThatCannotBeCountedIsAbandoned(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget, start := NewBudget(t.Context()), time.Now()
		release := make(chan struct{})
		defer close(release)
		value := budget.Convert(hcl.Range{}, func() cty.Value {
			<-release
			return cty.True
		})
		err := budget.Err()
		if value.IsKnown() || !diag.HasCode(err, diag.CodeLimit) || !strings.Contains(err.Error(), time.Since(start).String()) {
			t.Errorf("got %#v and %v after %v", value, err, time.Since(start))
		}
	})
}
